// Joins the player and the cards to Streamlit, which calls the default export with each new `data`.

const PULL_AFTER_MS = 150;
const PULL_AGAIN_MS = 5000; // in case a request was lost

function loadPlotly() {
  return (window.shiftdashPlotly ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    Object.assign(script, { src: "plotly.min.js", onload: () => resolve(window.Plotly), onerror: reject });
    document.head.append(script);
  }));
}

// The browser asks for news only when it has drawn the last, so a slow one never falls behind.
function pullAfter(delay, mount) {
  clearTimeout(mount.timer);
  mount.timer = setTimeout(() => {
    if (!mount.root.isConnected) return;
    mount.streamlit.setTriggerValue("pull", mount.sceneId ?? "none");
    pullAfter(PULL_AGAIN_MS, mount);
  }, delay);
}

async function updatePlayer(mount, data, Plotly) {
  clearTimeout(mount.timer);
  if (location.search !== `?${data.query}`) history.replaceState(history.state, "", `?${data.query}`);
  mount.root.hidden = !data.sceneId;
  mount.player ??= new Player(add(mount.root, "div"), Plotly, (rounds) =>
    mount.streamlit.setStateValue("window", rounds && { source: mount.player.source, rounds }),
  );
  if (data.scene && data.sceneId !== mount.sceneId) {
    await mount.player.show(unpack(data.scene), { source: data.source, live: data.live, autoplay: true });
    mount.sceneId = data.sceneId;
  }
  mount.player.announce(data.news);
  if (data.live || (data.sceneId && data.sceneId !== mount.sceneId)) pullAfter(PULL_AFTER_MS, mount);
}

async function updateCards(mount, data, Plotly) {
  if (data.cards !== mount.cards) await showCards(mount.root, unpack((mount.cards = data.cards)), Plotly);
}

export default function (streamlit) {
  const { parentElement, data } = streamlit;
  const mount = (parentElement.shiftdash ??= { root: add(parentElement, "div"), queue: Promise.resolve() });
  mount.streamlit = streamlit;
  const update = data.cards ? updateCards : updatePlayer;
  mount.queue = mount.queue.then(loadPlotly).then((Plotly) => update(mount, data, Plotly)).catch(console.error);
}

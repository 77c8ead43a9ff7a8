// Unpacks what Python sends, and draws a figure in the page's theme.

const PLOT_CONFIG = {
  displaylogo: false,
  showSendToCloud: false,
  showTips: false,
  doubleClick: "autosize",
  modeBarButtons: [["zoom2d", "pan2d", "autoScale2d", "toImage"]],
};

// Plotly would shift numeric dates into the browser's time zone, so it is given text.
const dateText = (milliseconds) => new Date(milliseconds).toISOString().slice(0, -1);

function unpack(text) {
  const { arrays, body } = JSON.parse(text);
  const types = { u1: Uint8Array, f4: Float32Array, f8: Float64Array, date: Float64Array };
  const decoded = arrays.map(([kind, base64]) => {
    const characters = atob(base64);
    const bytes = new Uint8Array(characters.length);
    for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
    const numbers = new types[kind](bytes.buffer);
    return kind === "date" ? Object.assign(Array.from(numbers, dateText), { numbers }) : numbers;
  });
  return JSON.parse(body, (_, value) => (value?.$array >= 0 ? decoded[value.$array] : value));
}

// Dates as milliseconds, and numbers as they are.
const numeric = (positions) => positions.numbers ?? positions;

// The last index whose value is at most the one given, or 0.
function indexAt(sorted, value) {
  let [low, high] = [0, sorted.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (sorted[middle] <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}

// Users' text enters the page only here, as text.
function add(parent, tag, className = "", text = "") {
  const child = parent.appendChild(document.createElement(tag));
  if (className) child.className = className;
  child.textContent = text;
  return child;
}

function themeOf(element) {
  const style = getComputedStyle(element);
  const color = (name) => style.getPropertyValue(name).trim();
  return { ink: color("--st-text-color"), ground: color("--st-background-color"), family: style.fontFamily };
}

function drawFigure(Plotly, element, { data, layout }) {
  const { ink, ground, family } = themeOf(element);
  for (const series of data) if (series.meta?.includes("ink")) series.line.color = ink;
  const themed = {
    ...layout,
    width: element.clientWidth || undefined,
    font: { color: ink, family, size: 12 },
    hoverlabel: { ...layout.hoverlabel, bgcolor: ground, font: { color: ink } },
    modebar: { bgcolor: "rgba(0,0,0,0)", color: "#858b95", activecolor: ink },
  };
  return Plotly.react(element, data, themed, PLOT_CONFIG);
}

// Calls back when the element's size or the theme has changed, until it leaves the page.
function whenRestyled(element, callback) {
  const look = () => JSON.stringify([element.clientWidth, element.clientHeight, themeOf(element)]);
  let last = look();
  const timer = setInterval(() => {
    if (!element.isConnected) return clearInterval(timer);
    if (element.clientWidth && last !== (last = look())) callback();
  }, 250);
}

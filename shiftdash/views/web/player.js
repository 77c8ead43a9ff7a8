// The player. The figure is drawn once and a curtain slides over it, which is what keeps it at
// the screen's frame rate. Zoom and playhead live here, so they outlast every new scene.

const SECONDS_TO_PLAY = 20; // for the rounds in view, at normal speed
const FEWEST_ROUNDS_A_SECOND = 3;

class Player {
  // `onZoom` gets the rounds in view, or null for all, when finer data can be fetched.
  constructor(root, Plotly, onZoom = null) {
    root.className = "sd-player";
    root.innerHTML = `
      <header>
        <p class="sd-reading"></p>
        <p class="sd-sentence"></p>
        <p class="sd-caution"></p>
        <div class="sd-headlines"></div>
        <p role="status"></p>
      </header>
      <div class="sd-stage">
        <div class="sd-plot"></div>
        <div class="sd-window"><div class="sd-curtain"></div></div>
      </div>
      <aside></aside>
      <div class="sd-controls" role="toolbar" aria-label="Player">
        <button data-do="toggle" class="sd-main" title="Play or pause (Space)"></button>
        <button data-do="back" aria-label="Step back" title="Step back (←)">‹</button>
        <button data-do="forward" aria-label="Step forward" title="Step forward (→)">›</button>
        <button data-do="nextSwitch" title="Jump to the next switch (N), or the one before (P)">Next switch</button>
        <button data-do="latest" title="Go to the newest round (End)"></button>
        <select aria-label="Speed" title="Speed">
          <option value="0.1">0.1×<option value="0.25">0.25×<option value="0.5">0.5×
          <option value="1" selected>1×<option value="2">2×<option value="4">4×
        </select>
        <input type="range" min="0" step="1" aria-label="Round">
        <span class="sd-position"></span>
        <button data-do="unzoom" title="Show every round (or double-click the chart)">Zoom out</button>
      </div>
      <p class="sd-thinned"></p>`;
    this.part = (selector) => root.querySelector(selector);
    Object.assign(this, { root, Plotly, onZoom, round: 0, zoom: null, playing: false });
    this.plot = this.part(".sd-plot");
    this.slider = this.part("input");
    this.readout = new Readout(this.part("aside"));
    this.listen();
    whenRestyled(this.plot, () => this.scene && this.draw());
  }

  listen() {
    for (const button of this.root.querySelectorAll("[data-do]")) {
      button.onclick = (event) => {
        if (event.detail) button.blur(); // after a mouse click, Space still plays and pauses
        this[button.dataset.do]();
      };
    }
    this.slider.oninput = () => this.pauseAt(+this.slider.value);
    const keys = { " ": "toggle", ArrowLeft: "back", ArrowRight: "forward", n: "nextSwitch",
      p: "previousSwitch", Home: "first", End: "latest" };
    const onKey = (event) => {
      if (!this.root.isConnected) return document.removeEventListener("keydown", onKey);
      const { target, key } = event;
      const control = target.closest("input, textarea, select, button, a, summary, [role=tab], [role=slider], .sd-table");
      const ours = this.root.contains(target) && target.tagName !== "SELECT";
      const taken = control && (!ours || (key === " " && target.tagName === "BUTTON"));
      if (taken || !keys[key] || !this.scene || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      this[keys[key]]();
    };
    document.addEventListener("keydown", onKey);
    // A redraw in the middle of a drag would cancel it.
    this.plot.addEventListener("pointerdown", () => {
      this.dragging = new Promise((done) => addEventListener("pointerup", () => setTimeout(done, 50), { once: true }));
    });
  }

  // A new `source` starts afresh. While it is `live`, playing means staying at the newest round.
  async show(scene, { source, live = false, autoplay = false }) {
    await this.dragging;
    const fresh = source !== this.source || (live && scene.length <= this.last); // a stream that began again
    const atEnd = !fresh && this.round >= this.last;
    Object.assign(this, { scene, source, live, last: scene.length - 1 });
    if (fresh) {
      const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
      if (this.zoom) this.onZoom?.(null);
      this.zoom = null;
      this.playing = live || (autoplay && !calm);
      this.round = this.playing && !live ? 0 : this.last;
    } else if (atEnd && (this.playing || !live)) this.round = this.last;
    this.round = Math.min(this.round, this.last);
    if (scene.verdict) this.showVerdict(scene.verdict);
    this.readout.show(scene);
    this.slider.max = this.last;
    this.part("[data-do=latest]").textContent = live ? "Latest" : "End";
    const advice = this.onZoom ? "Zoom in for finer data." : "The CSV exports hold every round.";
    setText(this.part(".sd-thinned"), scene.thinned ? `Thinned for drawing; spikes are kept. ${advice}` : "");
    await this.draw();
    this.setPlaying(this.playing);
  }

  showVerdict({ reading, sentence, caution, scores, advice }) {
    setText(this.part(".sd-reading"), reading);
    setText(this.part(".sd-sentence"), sentence);
    setText(this.part(".sd-caution"), caution);
    const list = this.part(".sd-headlines");
    list.replaceChildren();
    for (const { label, value, detail } of [...scores, ...advice]) {
      const item = add(list, "div");
      item.title = detail;
      add(item, "small", "", label);
      add(item, "b", "", value);
    }
  }

  announce(text) {
    const status = this.part("[role=status]");
    if (status.textContent === text) return;
    status.textContent = text;
    status.animate({ background: ["#f0e44299", "#f0e44299", "transparent"] }, 4000);
  }

  async draw() {
    await this.dragging;
    const { data, layout } = this.scene.figure;
    const x = numeric(this.scene.frames.x);
    const [first, last] = [x[indexAt(this.scene.frames.rounds, this.scene.start)], x.at(-1)];
    this.range = this.zoom ?? (last > first ? [first, last] : [first - 1, last + 1]);
    const range = layout.xaxis.type === "date" ? this.range.map(dateText) : [...this.range];
    // Only the legend's state is left to Plotly: the ranges are set here on every draw.
    const sized = { ...layout, ...this.fittedAxes(), height: this.plot.clientHeight };
    sized.xaxis = { ...layout.xaxis, range, autorange: false };
    sized.dragmode = this.plot._fullLayout?.dragmode;
    sized.legend = { ...layout.legend, uirevision: this.source };
    const isNew = !this.plot.on;
    await drawFigure(this.Plotly, this.plot, { data: data.map((series) => ({ ...series })), layout: sized });
    if (isNew) {
      this.plot.on("plotly_relayout", (change) => this.zoomed(change));
      this.plot.on("plotly_restyle", () => this.draw());
      this.plot.on("plotly_afterplot", () => this.placeCurtain());
    }
    this.part("[data-do=unzoom]").disabled = !this.zoom;
    this.placeCurtain();
    this.root.dataset.drawn = +(this.root.dataset.drawn ?? 0) + 1;
  }

  // Regret and forecasts fill their panels with what is in view.
  fittedAxes() {
    const { data, layout } = this.scene.figure;
    const drawn = new Map(this.plot.data?.map(({ uid, visible }) => [uid, visible]));
    const extents = {};
    for (const { meta, uid, visible, x, y, yaxis } of data) {
      const bound = this.zoom ? "spill" : "fit";
      const role = meta === "bound" ? bound : meta?.match(/fit|spill/)?.[0];
      if (!role || (drawn.get(uid) ?? visible) === "legendonly") continue;
      const [from, to] = this.range.map((edge) => indexAt(numeric(x), edge));
      const values = y.slice(from, to + 2).filter(Number.isFinite);
      const roles = (extents[`yaxis${yaxis.slice(1)}`] ??= {});
      const [low, high] = roles[role] ?? [Infinity, -Infinity];
      roles[role] = [Math.min(low, ...values), Math.max(high, ...values)];
    }
    const axes = {};
    for (const [name, { spill, fit = spill }] of Object.entries(extents)) {
      const [size, most] = [fit[1] - fit[0], spill ?? fit];
      const low = Math.min(fit[0], Math.max(most[0], fit[0] - size / 2));
      const high = Math.max(fit[1], Math.min(most[1], fit[1] + size));
      if (size > 0) axes[name] = { ...layout[name], range: [low - size / 20, high + size / 20] };
    }
    return axes;
  }

  zoomed(change) {
    if (change["xaxis.autorange"]) return this.setZoom(null);
    if (!Object.keys(change).some((key) => key.startsWith("xaxis.range"))) return;
    const { xaxis } = this.plot._fullLayout;
    this.setZoom(xaxis.range.map((edge) => xaxis.r2l(edge)));
  }

  setZoom(zoom) {
    this.zoom = zoom;
    const fetches = this.onZoom && (this.scene.zoomable || this.live);
    if (fetches) this.onZoom(zoom && this.roundsInView());
    this.draw();
  }

  // The first round in view, and the one past the last.
  roundsInView() {
    if (!this.zoom) return [0, this.last + 1];
    const { x, rounds } = this.scene.frames;
    const [from, to] = this.zoom.map((edge) => indexAt(numeric(x), edge));
    return [rounds[from], (rounds[to + 1] ?? this.last) + 1];
  }

  placeCurtain() {
    const { l, t, w, h } = this.plot._fullLayout._size;
    this.width = w;
    Object.assign(this.part(".sd-window").style, { left: `${l}px`, top: `${t}px`, width: `${w}px`, height: `${h}px` });
    this.frame = null;
    this.seek(this.round);
  }

  seek(round) {
    this.round = Math.max(0, Math.min(round, this.last));
    const { rounds, x } = this.scene.frames;
    const [frame, at] = [indexAt(rounds, this.round), numeric(x)];
    const next = Math.min(frame + 1, rounds.length - 1);
    const between = (this.round - rounds[frame]) / (rounds[next] - rounds[frame] || 1);
    const position = at[frame] + between * (at[next] - at[frame]);
    const share = (position - this.range[0]) / (this.range[1] - this.range[0]);
    const offset = this.round >= this.last ? 1.01 : Math.max(-0.01, Math.min(share, 1.01));
    this.part(".sd-curtain").style.transform = `translateX(${offset * this.width}px)`;
    if (frame === this.frame) return;
    this.frame = frame;
    this.slider.value = this.root.dataset.round = rounds[frame];
    setText(this.part(".sd-position"), this.readout.seek(frame));
  }

  setPlaying(playing) {
    // A view that slides with a stream stops sliding when paused.
    if (this.playing && !playing && this.scene.start && !this.zoom) this.setZoom((this.held = this.range));
    this.playing = playing;
    this.part(".sd-main").textContent = playing ? "Pause" : "Play";
    cancelAnimationFrame(this.request);
    let before = null;
    const tick = (now) => {
      if (!this.root.isConnected) return;
      const [start, stop] = this.roundsInView();
      const rate = Math.max((stop - start) / SECONDS_TO_PLAY, FEWEST_ROUNDS_A_SECOND);
      const seconds = Math.min(now - (before ?? now), 100) / 1000;
      before = now;
      const end = this.live ? this.last : stop - 1;
      if (this.round < end) {
        this.seek(Math.min(this.round + rate * seconds * this.part("select").value, end));
        this.request = requestAnimationFrame(tick);
      } else if (!this.live) this.setPlaying(false);
    };
    if (playing) this.request = requestAnimationFrame(tick);
  }

  pauseAt(round) {
    this.setPlaying(false);
    this.seek(round);
  }

  // What the buttons and keys do.

  toggle() {
    if (!this.playing && this.zoom && this.zoom === this.held) return this.latest();
    const [start, stop] = this.roundsInView();
    const outside = this.round < start || this.round >= stop - 1;
    if (!this.playing && outside && !this.live) this.seek(start);
    this.setPlaying(!this.playing);
  }

  back() { this.pauseAt(this.scene.frames.rounds[this.frame - 1] ?? 0); }
  forward() { this.pauseAt(this.scene.frames.rounds[this.frame + 1] ?? this.last); }
  first() { this.pauseAt(0); }
  nextSwitch() { this.toSwitch(1); }
  previousSwitch() { this.toSwitch(-1); }
  unzoom() { this.setZoom(null); }

  latest() {
    if (this.zoom && (this.live || this.roundsInView()[1] <= this.last)) this.unzoom();
    this.seek(this.last);
    this.setPlaying(this.live);
  }

  toSwitch(direction) {
    const { rounds, switched } = this.scene.frames;
    let frame = this.frame + direction;
    while (frame > 0 && frame < rounds.length - 1 && !switched[frame]) frame += direction;
    this.pauseAt(rounds[frame] ?? this.round);
  }
}

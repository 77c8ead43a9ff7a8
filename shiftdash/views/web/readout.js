// The panel beside the charts: the weights and alpha's posterior at the playhead.

const brief = (value) =>
  value && (value < 1e-3 || value >= 1e5) ? value.toExponential(1) : String(+value.toPrecision(2));

function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

class Readout {
  constructor(root) {
    root.innerHTML = `
      <h3 class="sd-when"></h3>
      <div class="sd-bars" role="table" aria-label="Weights at the playhead"></div>
      <p class="sd-hint">Bold: the leader in hindsight. A dash: absent.</p>
      <h3>What the tuned learner believes about alpha</h3>
      <svg class="sd-curve" viewBox="0 0 100 100" preserveAspectRatio="none" role="img"
           aria-label="Alpha's posterior at the playhead">
        <polygon fill-opacity="0.35"/><line y1="0" y2="100"/>
      </svg>
      <div class="sd-ticks"></div>
      <p class="sd-hint sd-belief"></p>
      <p class="sd-hint sd-levels"></p>
      <p class="sd-hint sd-auto"></p>
      <h3>Reading the charts</h3>
      <p class="sd-hint">Each colour is an expert. The strip shows who was best, in hindsight. Below
        it, each learner spreads its trust over the experts, knowing only the past. Alpha is how
        often it expects the best to change. Regret is what it has lost beyond the best path.
        Hindsight finds switches even in noise: the Switches tab tests them.</p>`;
    this.part = (selector) => root.querySelector(selector);
  }

  show(scene) {
    this.scene = scene;
    const grid = this.part(".sd-bars");
    grid.replaceChildren();
    grid.style.setProperty("--learners", scene.learners.length);
    add(grid, "span");
    for (const { name, color } of scene.learners) add(grid, "b", "", name).style.color = color;
    this.rows = scene.experts.map(({ name, whole_name, color }) => ({
      name: addName(grid, { text: name, whole: whole_name, color }),
      bars: scene.learners.map(() => {
        const cell = add(grid, "span", "sd-bar");
        const bar = add(cell, "i");
        bar.style.background = color;
        return { bar, value: add(cell, "span") };
      }),
    }));
    this.showAlphaAxis();
    const dashed = scene.pathAlpha ? ` Dashed: the best path's, ${brief(scene.pathAlpha)}.` : "";
    setText(this.part(".sd-levels"), (scene.fixedAlpha ? "Orange: your alpha." : "") + dashed);
  }

  showAlphaAxis() {
    const { posterior, fixedAlpha, colors } = this.scene;
    const floor = Math.round(Math.log10(posterior.alphas[0]));
    const place = (alpha) => 100 * (1 - Math.log10(alpha) / floor);
    this.across = Array.from(posterior.alphas, place);
    const ticks = this.part(".sd-ticks");
    ticks.replaceChildren();
    for (let power = 0; power >= floor; power -= floor < -5 ? 2 : 1) {
      const label = power < -3 ? `1e${power}` : String(+(10 ** power).toFixed(3));
      add(ticks, "span", "", label).style.left = `${place(10 ** power)}%`;
    }
    Object.assign(this.part("polygon").style, { fill: colors.tuned, stroke: colors.tuned });
    const mark = this.part("line");
    mark.style.stroke = colors.fixed;
    for (const end of ["x1", "x2"]) mark.setAttribute(end, fixedAlpha ? place(fixedAlpha) : -9);
  }

  seek(frame) {
    const { frames, learners, posterior, length } = this.scene;
    const round = frames.rounds[frame];
    const position = `Round ${(round + 1).toLocaleString("en")} of ${length.toLocaleString("en")}`;
    setText(this.part(".sd-when"), `Weights · ${frames.labels?.[frame] ?? position}`);
    this.rows.forEach(({ name, bars }, expert) => {
      name.classList.toggle("sd-leader", frames.leader[frame] === expert);
      bars.forEach(({ bar, value }, learner) => {
        const weight = learners[learner].weights[expert][frame];
        bar.style.transform = `scaleX(${weight || 0})`;
        setText(value, weight >= 0 ? `${Math.round(100 * weight)}%` : "–");
      });
    });
    const column = indexAt(posterior.rounds, round);
    const points = this.across.map((x, row) => `${x},${100 - posterior.shade[row][column] / 2.7}`);
    this.part("polygon").setAttribute("points", `0,100 ${points.join(" ")} 100,100`);
    const band = `${brief(posterior.low[column])} to ${brief(posterior.high[column])}`;
    const mean = frames.alpha[frame];
    const every = mean > 0.1 ? (1 / mean).toFixed(1) : Math.round(1 / mean).toLocaleString("en");
    setText(
      this.part(".sd-belief"),
      `Mean ${brief(mean)}: a switch every ${every} rounds.\n90% band: ${band}.`,
    );
    const [alpha, eta] = [frames.autoAlpha[frame], frames.autoEta[frame]].map(brief);
    setText(this.part(".sd-auto"), `Auto favours eta ${eta} with alpha ${alpha}. The higher eta is, the less alpha it takes to switch.`);
    return position;
  }
}

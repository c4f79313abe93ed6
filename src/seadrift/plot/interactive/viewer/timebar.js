// The slider, its clock and the play button. `time` counts frames, and is whole unless it is playing.

const PLAY_SECONDS = 9,
  FEWEST_FRAMES_A_SECOND = 3;

class Timebar {
  constructor(changed) {
    this.changed = changed;
    this.button = button("sd-play", "Play", () => this.play(!this.playing));
    this.slider = Object.assign(element("input"), { type: "range", min: 0, ariaLabel: "Time" });
    this.slider.oninput = () => this.choose(this.slider.valueAsNumber);
    [this.lead, this.date] = [element("b"), element("span")];
    this.node = element(
      "div",
      "sd-timebar",
      this.button,
      element("div", "sd-clock", this.lead, this.date),
      this.slider,
    );
    this.load(null);
  }

  load(timeline) {
    Object.assign(this, { timeline, last: (timeline?.hours.length ?? 1) - 1 });
    this.node.hidden = !timeline;
    this.slider.max = this.last;
    this.choose(timeline?.opensAt ?? 0);
  }

  get frame() {
    return Math.round(this.time);
  }

  choose(frame) {
    this.time = clamp(Math.round(frame), 0, this.last);
    this.play(false);
  }

  play(playing) {
    cancelAnimationFrame(this.request);
    this.playing = playing && this.last > 0;
    this.button.ariaLabel = this.button.title = this.playing ? "Pause" : "Play";
    this.button.classList.toggle("sd-playing", this.playing);
    if (!this.playing) return this.move(this.frame);
    const from = this.time < this.last ? this.time : 0,
      began = performance.now();
    const rate = Math.max(this.last / PLAY_SECONDS, FEWEST_FRAMES_A_SECOND) / 1000;
    const step = () => {
      const time = from + rate * (performance.now() - began);
      if (time >= this.last) return this.choose(this.last);
      this.move(time);
      this.request = requestAnimationFrame(step);
    };
    step();
  }

  move(time) {
    this.time = time;
    if (this.timeline) {
      const { hours, origin, counted, since } = this.timeline,
        hour = hours[this.frame];
      const date = origin === null ? `from each ${since}` : clockText(Math.round(origin + 3600 * hour));
      const lead = `${hour > 0 ? "+" : hour < 0 ? "−" : ""}${figures(Math.abs(hour), 4)} h`;
      [this.lead.textContent, this.date.textContent] = counted ? [lead, date] : [date.slice(0, 10), date.slice(11)];
      Object.assign(this.slider, { value: this.frame, ariaValueText: counted ? `${lead}, ${date}` : date });
    }
    this.changed();
  }
}

// Draws the panels of morph.py at any share of the way from the real map (0) to the believed one (1).
"use strict";

const { panels, styles, ghosts, colours } = JSON.parse(document.getElementById("content").textContent);
const slider = document.getElementById("share");
const playButton = document.getElementById("play");
const PLAY_MS = 2600;
const PADDING = 10;
const MAX_LABELS = 80;

function element(tag, parent, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const boxAt = (x, y, w, h) => ({ left: x - w / 2, right: x + w / 2, top: y - h / 2, bottom: y + h / 2 });

class Panel {
  constructor(content) {
    Object.assign(this, content);
    const figure = element("figure", document.querySelector("main"));
    const caption = element("figcaption", figure);
    element("b", caption, { textContent: this.name });
    for (const { name, value, aside } of this.measures) {
      const measure = element("span", caption, { textContent: `${name} ` });
      element("strong", measure, { textContent: `${value} ` });
      if (aside) element("small", measure, { textContent: `(${aside})` });
    }
    const stage = element("div", figure, { className: "stage" });
    this.canvas = element("canvas", stage, { role: "img", ariaLabel: `${this.name}. ${this.description}` });
    this.ghost = document.createElement("canvas");
    this.pointed = -1;
    this.canvas.onpointermove = this.canvas.onpointerleave = (event) => this.point(event);
    new ResizeObserver(() => this.fit(stage.clientWidth, stage.clientHeight)).observe(stage);
  }

  fit(width, height) {
    if (!width || !height) return;
    this.size = [width, height];
    this.zoom = Math.min((width - 2 * PADDING) / this.width, (height - 2 * PADDING) / this.height);
    this.origin = [(width - this.zoom * this.width) / 2, (height - this.zoom * this.height) / 2];
    this.unit = Math.max(0.85, Math.min(1.7, Math.sqrt(this.zoom * this.width * this.zoom * this.height) / 560));
    this.mark = this.unit * (this.cities.names.length > MAX_LABELS ? 0.65 : 1);
    for (const canvas of [this.canvas, this.ghost]) {
      [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
      canvas.getContext("2d").scale(devicePixelRatio, devicePixelRatio);
    }
    for (const name in ghosts) this.drawLayer(this.ghost.getContext("2d"), this.layers[name], ghosts[name], 0);
    this.placeLabels();
    this.draw();
  }

  at({ real, believed }, index, share) {
    const [x, y] = [2 * index, 2 * index + 1];
    return [
      this.origin[0] + this.zoom * (real[x] + share * (believed[x] - real[x])),
      this.origin[1] + this.zoom * (real[y] + share * (believed[y] - real[y])),
    ];
  }

  // A wild city's name stays where the city really is.
  cityAt(city, share) {
    return this.at(this.cities, city, this.cities.kept[city] ? share : 0);
  }

  // The furthest out choose first. Each name keeps one side for the whole morph, so that none jumps about.
  placeLabels() {
    const { names, kept, errors } = this.cities;
    const pen = this.canvas.getContext("2d");
    const [height, gap] = [12.5 * this.unit, 6 * this.mark];
    this.font = pen.font = `${height}px ${getComputedStyle(document.body).fontFamily}`;
    const taken = [0, 1].map((share) => names.map((_, city) => boxAt(...this.cityAt(city, share), 5, 5)));
    const whole = boxAt(this.size[0] / 2, this.size[1] / 2, ...this.size);
    const inside = (box) => box.left >= 0 && box.top >= 0 && box.right <= whole.right && box.bottom <= whole.bottom;
    this.labels = [];
    const named = [...names.keys()].sort((a, b) => kept[a] - kept[b]).slice(0, MAX_LABELS);
    for (const city of named.sort((a, b) => errors[b] - errors[a])) {
      const width = pen.measureText(names[city]).width;
      const [tail, tip] = [0, 1].map((share) => this.at(this.cities, city, share));
      const away = ([x, y]) => (Math.sign(x) * (tip[0] - tail[0]) + Math.sign(y) * (tip[1] - tail[1])) * (kept[city] ? 1 : -1);
      const sides = [[gap + width / 2, 0], [-gap - width / 2, 0], [0, -gap - height / 2], [0, gap + height / 2]];
      const corners = [1, -1].flatMap((x) => [1, -1].map((y) => [(x * (gap + width)) / 2, (y * (gap + height)) / 2]));
      for (const side of [...sides.sort((a, b) => away(b) - away(a)), ...corners]) {
        const boxes = [0, 1].map((share) => {
          const [x, y] = this.cityAt(city, share);
          return boxAt(x + side[0], y + side[1], width + 2, height);
        });
        if (boxes.every((box, share) => inside(box) && !taken[share].some((other) => overlap(box, other)))) {
          boxes.forEach((box, share) => taken[share].push(box));
          this.labels.push({ city, side });
          break;
        }
      }
    }
  }

  drawLayer(pen, { real, believed, lengths }, style, share) {
    const [left, top] = this.origin;
    const [fromReal, fromBelieved] = [this.zoom * (1 - share), this.zoom * share];
    let i = 0;
    pen.beginPath();
    for (const length of lengths) {
      for (let point = 0; point < length; point++, i += 2) {
        const x = left + fromReal * real[i] + fromBelieved * believed[i];
        const y = top + fromReal * real[i + 1] + fromBelieved * believed[i + 1];
        if (point) pen.lineTo(x, y);
        else pen.moveTo(x, y);
      }
    }
    pen.fillStyle = pen.strokeStyle = style.colour;
    // Lines of at most one device pixel take a much faster path where there is no graphics card.
    pen.lineWidth = Math.min(style.width * this.unit, 1);
    pen.globalAlpha = style.opacity;
    if (style.width) pen.stroke();
    else pen.fill();
    pen.globalAlpha = 1;
  }

  drawArrow(pen, [x, y], [tipX, tipY], colour) {
    const length = Math.hypot(tipX - x, tipY - y) - 3.5 * this.mark;
    if (length < 4.5 * this.mark) return;
    const neck = length - Math.min(8 * this.mark, 0.7 * length);
    const side = [[0, 0.4 * this.mark], [neck, 1.3 * this.mark], [neck, 0.48 * (length - neck)]];
    pen.save();
    pen.translate(x, y);
    pen.rotate(Math.atan2(tipY - y, tipX - x));
    pen.beginPath();
    for (const point of [...side, [length, 0], ...side.map(([u, v]) => [u, -v]).reverse()]) pen.lineTo(...point);
    Object.assign(pen, { fillStyle: colour, globalAlpha: 0.85 }).fill();
    pen.restore();
  }

  drawDot(pen, [x, y], radius, fillStyle, strokeStyle, rim) {
    Object.assign(pen, { fillStyle, strokeStyle, lineWidth: rim * this.mark }).beginPath();
    pen.arc(x, y, radius * this.mark, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
  }

  drawText(pen, text, x, y, fillStyle, halo) {
    Object.assign(pen, { fillStyle, strokeStyle: "#ffffffd9", lineWidth: halo, lineJoin: "round" });
    Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
  }

  draw() {
    if (!this.size) return;
    const share = slider.value / slider.max;
    const pen = this.canvas.getContext("2d");
    const { names, kept, errors } = this.cities;
    pen.clearRect(0, 0, ...this.size);
    for (const name in styles) this.drawLayer(pen, this.layers[name], styles[name], share);
    pen.globalAlpha = Math.min(1, 5 * share);
    pen.drawImage(this.ghost, 0, 0, ...this.size);
    pen.globalAlpha = 1;
    names.forEach((_, city) => {
      const [tail, tip] = [this.at(this.cities, city, 0), this.at(this.cities, city, share)];
      this.drawArrow(pen, tail, tip, kept[city] ? colours.believed : colours.wild);
      this.drawDot(pen, tail, 2.8, "#fff", colours.true, 1.4);
    });
    names.forEach((_, city) => {
      if (kept[city] && share) this.drawDot(pen, this.cityAt(city, share), 3.8, colours.believed, "#fff", 0.8);
    });
    pen.font = this.font;
    for (const { city, side } of this.labels) {
      const [x, y] = this.cityAt(city, share);
      if (city !== this.pointed) this.drawText(pen, names[city], x + side[0], y + side[1], kept[city] ? colours.label : colours.wild, 3);
    }
    if (this.pointed >= 0) {
      const [x, y] = this.cityAt(this.pointed, share);
      const text = `${names[this.pointed]}: ${errors[this.pointed].toLocaleString("en")} km out`;
      pen.font = `bold ${this.font}`;
      const half = pen.measureText(text).width / 2 + 4;
      this.drawText(pen, text, Math.max(half, Math.min(x, this.size[0] - half)), y - 14 * this.unit, colours.label, 9);
    }
  }

  point({ type, offsetX, offsetY }) {
    const gaps = this.cities.names.map((_, city) => {
      const [x, y] = this.cityAt(city, slider.value / slider.max);
      return Math.hypot(x - offsetX, y - offsetY);
    });
    const least = Math.min(...gaps);
    const pointed = type === "pointermove" && least < 20 ? gaps.indexOf(least) : -1;
    if (pointed !== this.pointed) Object.assign(this, { pointed }).draw();
  }
}

const shown = panels.map((content) => new Panel(content));
const drawAll = () => shown.forEach((panel) => panel.draw());
let frame = 0;

function pause() {
  cancelAnimationFrame(frame);
  frame = 0;
  playButton.textContent = "▶ Play";
}

// Eases in and out, and goes on from where the slider stands unless that is the end.
function play() {
  const share = (slider.value / slider.max) % 1;
  const start = performance.now() - (PLAY_MS * Math.acos(1 - 2 * share)) / Math.PI;
  const step = () => {
    const progress = Math.min(1, (performance.now() - start) / PLAY_MS);
    slider.value = (slider.max * (1 - Math.cos(Math.PI * progress))) / 2;
    drawAll();
    if (progress < 1) frame = requestAnimationFrame(step);
    else pause();
  };
  playButton.textContent = "❚❚ Pause";
  step();
}

playButton.onclick = () => (frame ? pause() : play());
slider.oninput = () => {
  pause();
  drawAll();
};
Object.assign(document.getElementById("full"), {
  hidden: !document.fullscreenEnabled,
  onclick: () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()),
});

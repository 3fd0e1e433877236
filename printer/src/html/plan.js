// Draws the match on two plans of its map: as the server has it, and as cgame shows it.
"use strict";

/**
 * @typedef {[x: number, y: number, z: number]} Place In tenths of a unit.
 * @typedef {[number: number, sort: number, server: Place, cgameOffset: Place | null]} Figure
 * @typedef {[time: number, yaw: number, figures: Figure[]]} Frame The player is the first figure.
 * @typedef {[bottom: number, top: number, isLiquid: number, outline: number[]]} Floor
 * @typedef {"server" | "cgame"} Side
 * @typedef {{ x: number, y: number, width: number }} View Its middle and its width, in units.
 */

const PLAYER = 0;
const MOVER = 2;
const TRAIL_MS = 1500;
/** How far a player's head is above its origin, and how far below that it can step up to. */
const HEAD = 32;
const STEP = 6;

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${id}`);
  return found;
}

/** @type {{ floors: Floor[], frames: Frame[] }} */
const footage = JSON.parse(element("footage", HTMLScriptElement).text);
const slider = element("time", HTMLInputElement);
const scenes = element("scene", HTMLSelectElement);
const zoom = element("zoom", HTMLSelectElement);
const playButton = element("play", HTMLButtonElement);
const consoleBox = element("console", HTMLPreElement);
const wholeMap = viewOfAll(footage.floors);
/**
 * While it plays: the clock's time less the game's.
 * @type {number | null}
 */
let clockOffset = null;

/** @param {Floor[]} floors @returns {View} */
function viewOfAll(floors) {
  const [xs, ys] = [0, 1].map((axis) => {
    const all = floors.flatMap((floor) => floor[3].filter((_, at) => at % 2 === axis));
    return [all.reduce((a, b) => Math.min(a, b), 0), all.reduce((a, b) => Math.max(a, b), 1)];
  });
  const width = Math.max(xs[1] - xs[0], ((ys[1] - ys[0]) * 4) / 3);
  return { x: (xs[0] + xs[1]) / 2, y: (ys[0] + ys[1]) / 2, width };
}

/**
 * In units.
 * @param {Figure} figure
 * @returns {number[]}
 */
function truePlaceOf(figure) {
  return figure[2].map((tenths) => tenths / 10);
}

/**
 * Likewise, if that side has it.
 * @param {Figure} figure
 * @param {Side} side
 * @returns {number[] | null}
 */
function placeOf(figure, side) {
  const [, , server, offset] = figure;
  if (side === "server") return truePlaceOf(figure);
  return offset && server.map((tenths, axis) => (tenths + offset[axis]) / 10);
}

/**
 * What is overhead is left out.
 * @param {CanvasRenderingContext2D} pen
 * @param {number} height
 */
function drawFloors(pen, height) {
  for (const [bottom, top, isLiquid, outline] of footage.floors) {
    if (bottom > height + HEAD) continue;
    pen.beginPath();
    for (let at = 0; at < outline.length; at += 2) pen.lineTo(outline[at], outline[at + 1]);
    pen.closePath();
    const lightness = top > height - STEP ? 48 : 94 - Math.min((height - top) / 20, 24);
    pen.fillStyle = isLiquid ? "hsl(205 80% 60% / 0.45)" : `hsl(215 12% ${lightness}%)`;
    pen.strokeStyle = "hsl(215 12% 30% / 0.25)";
    pen.fill();
    pen.stroke();
  }
}

/**
 * Lines 256 units apart, by which motion shows.
 * @param {CanvasRenderingContext2D} pen
 * @param {View} view
 */
function drawGrid(pen, { x, y, width }) {
  pen.beginPath();
  for (let step = -width; step <= width && width <= 4096; step += 256) {
    const [across, up] = [x, y].map((middle) => Math.round(middle / 256) * 256 + step);
    pen.rect(across, y - width, 0, 2 * width);
    pen.rect(x - width, up, 2 * width, 0);
  }
  pen.strokeStyle = "hsl(215 12% 30% / 0.12)";
  pen.stroke();
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} index Of the frame.
 * @param {Side} side
 * @param {number} pixel Its size in units.
 */
function drawFigures(pen, index, side, pixel) {
  const [now, yaw, figures] = footage.frames[index];
  /** @param {number[]} place @param {number} radius */
  const disc = ([x, y], radius) => {
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
  };
  pen.globalAlpha = 0.35;
  for (let past = index - 1; past >= 0 && footage.frames[past][0] > now - TRAIL_MS; past--) {
    for (const place of footage.frames[past][2].map((figure) => placeOf(figure, side))) {
      if (!place) continue;
      disc(place, 1.5 * pixel);
      pen.fill();
    }
  }
  pen.globalAlpha = 1;
  for (const figure of figures) {
    const place = placeOf(figure, side);
    const radius = Math.max(figure[1] === PLAYER ? 15 : 4, 4 * pixel);
    // A ring where the server has it shows how far cgame is off.
    disc(truePlaceOf(figure), radius + 2 * pixel);
    pen.stroke();
    if (!place) continue;
    disc(place, radius);
    if (figure[1] === MOVER) pen.rect(place[0] - radius, place[1] - radius, 2 * radius, 2 * radius);
    pen.fill();
    if (figure !== figures[0]) continue;
    const angle = (yaw * Math.PI) / 180;
    pen.beginPath();
    pen.moveTo(place[0], place[1]);
    pen.lineTo(place[0] + 2.5 * radius * Math.cos(angle), place[1] + 2.5 * radius * Math.sin(angle));
    pen.stroke();
  }
}

/**
 * @param {number} index Of the frame.
 * @param {Side} side
 */
function drawSide(index, side) {
  const canvas = element(`${side}-plan`, HTMLCanvasElement);
  const player = footage.frames[index][2][0];
  const [x, y, z] = truePlaceOf(player);
  const view = Number(zoom.value) ? { x, y, width: Number(zoom.value) } : wholeMap;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = canvas.getContext("2d");
  if (!pen) return;
  const scale = canvas.width / view.width;
  pen.translate(canvas.width / 2, canvas.height / 2);
  pen.scale(scale, -scale);
  pen.translate(-view.x, -view.y);
  pen.lineWidth = devicePixelRatio / scale;
  drawFloors(pen, z);
  drawGrid(pen, view);
  pen.fillStyle = side === "server" ? "#0b63c4" : "#d96200";
  pen.strokeStyle = "#08386e";
  drawFigures(pen, index, side, pen.lineWidth);

  const place = placeOf(player, side);
  const error = Math.hypot(...(player[3] || [])) / 10;
  const off = side === "cgame" && error > 0 ? `${error.toFixed(1)} units off, ` : "";
  const words = place ? `${off}at ${place.join(", ")}` : "no player";
  element(`${side}-place`, HTMLOutputElement).value = words;
}

function draw() {
  const index = slider.valueAsNumber;
  const [time] = footage.frames[index];
  drawSide(index, "server");
  drawSide(index, "cgame");
  element("clock", HTMLOutputElement).value = `${(time / 1000).toFixed(2)} s`;
  const begun = [...scenes.options].filter((scene) => Number(scene.value) <= time);
  scenes.selectedIndex = Math.max(begun.length - 1, 0);

  const lines = [...consoleBox.querySelectorAll("span")];
  for (const line of lines) line.classList.toggle("later", Number(line.dataset.time) > time);
  const next = lines.find((line) => line.classList.contains("later"));
  const present = next ? next.offsetTop : consoleBox.scrollHeight;
  consoleBox.scrollTop = present - consoleBox.clientHeight * 0.75;
}

/**
 * To the first frame from then on.
 * @param {number} time
 */
function goTo(time) {
  const index = footage.frames.findIndex((frame) => frame[0] >= time);
  slider.valueAsNumber = index < 0 ? footage.frames.length - 1 : index;
  draw();
}

/** @param {boolean} isPlaying */
function setPlaying(isPlaying) {
  clockOffset = isPlaying ? performance.now() - footage.frames[slider.valueAsNumber][0] : null;
  playButton.textContent = isPlaying ? "Pause" : "Play";
  requestAnimationFrame(playOn);
}

function playOn() {
  if (clockOffset === null) return;
  goTo(performance.now() - clockOffset);
  if (slider.value === slider.max) setPlaying(false);
  else requestAnimationFrame(playOn);
}

/** @param {number} time */
function jumpTo(time) {
  setPlaying(false);
  goTo(time);
}

const jumps = [...document.querySelectorAll("button")].filter((button) => button.dataset.time);
for (const jump of jumps) jump.onclick = () => jumpTo(Number(jump.dataset.time));
scenes.onchange = () => jumpTo(Number(scenes.value));
slider.oninput = () => jumpTo(footage.frames[slider.valueAsNumber][0]);
zoom.onchange = window.onresize = draw;
playButton.onclick = () => {
  if (slider.value === slider.max) slider.valueAsNumber = 0;
  setPlaying(clockOffset === null);
};
goTo(jumps.length ? Number(jumps[0].dataset.time) : 0);

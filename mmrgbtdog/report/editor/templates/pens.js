"use strict";
// A point is [x, y] as shares of the picture's width and height. The limits are those of `read_pens`.
const $ = id => document.getElementById(id);
const { cameras, limits, earlier } = JSON.parse($("given").textContent);
const METRES = { m: 1, cm: 0.01, mm: 0.001, ft: 0.3048, in: 0.0254, yd: 0.9144 };
const UNITS = { m: /^(m|met(er|re)s?)?$/, cm: /^cm$/, mm: /^mm$/, ft: /^(ft|feet|foot|['’])$/, in: /^(in|inch(es)?|["”])$/, yd: /^(yd|yards?)$/ };

// `drawing` is the shape under way: "outline", "corners" or "zone". `others` are pens of cameras not shown here.
let state = { pens: [], others: null, camera: 0, chosen: -1, drawing: null, points: [] };
let moment = 0, zoom = 1, saved = "";
const earlierStates = [];

const camera = () => cameras[state.camera];
const chosen = () => state.pens[state.chosen];
const folded = text => text.trim().replace(/\s+/g, " ").toLowerCase();
const shows = (one, pen) => !pen.camera || folded(pen.camera) === folded(one.name);
const sameShape = ([a, b], [c, d]) => Math.abs((a / b) / (c / d) - 1) <= limits.shape;
const sides = points => points.map((point, i) => [point, points[(i + 1) % points.length]]);
const turn = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
const middle = points => [0, 1].map(k => points.reduce((sum, point) => sum + point[k], 0) / points.length);
const extent = (points, k) => Math.max(...points.map(p => p[k])) - Math.min(...points.map(p => p[k]));
const content = () => JSON.stringify(state.pens.filter(pen => pen.outline.length));

function change(action) {
  earlierStates.push(structuredClone(state));
  tell([]);
  action();
  show();
}

function tell(problems) {
  $("saved").hidden = true;
  $("problems").replaceChildren(...problems.map(text => element("p", { className: "caution", textContent: text })));
  if (problems.length) $("problems").scrollIntoView({ block: "nearest" });
}

// Drawing

function addPen() {
  const taken = state.pens.map(pen => folded(pen.name));
  let number = 1;
  while (taken.includes(`pen ${number}`)) number++;
  const own = cameras.length > 1 || state.others ? camera().name || null : null;
  state.pens.push({ name: `Pen ${number}`, dog: "", camera: own, outline: [], corners: [], width: "", length: "", zones: [], hours: [] });
  Object.assign(state, { chosen: state.pens.length - 1, drawing: "outline", points: [] });
}

// A shape that has enough points is kept, and a pen with no outline is dropped.
function stopDrawing() {
  const { drawing, points } = state, pen = chosen();
  if (drawing === "corners" && points.length === 4) pen.corners = inFloorOrder(points);
  if (drawing === "outline" && points.length > 2) pen.outline = points;
  if (drawing === "zone" && points.length > 2) pen.zones.push({ name: "", outline: points });
  if (pen && !pen.outline.length) state.pens.splice(state.chosen, 1);
  Object.assign(state, { drawing: null, points: [], chosen: state.pens.indexOf(pen) });
}

// Near left, near right, far right, far left, in whatever order they were marked.
function inFloorOrder(points) {
  const [x, y] = middle(points), angle = p => Math.atan2(y - p[1], p[0] - x);
  const round = [...points].sort((a, b) => angle(a) - angle(b)), lows = sides(round).map(([a, b]) => a[1] + b[1]);
  const first = lows.indexOf(Math.max(...lows));
  return [...round.slice(first), ...round.slice(0, first)];
}

function chooseCamera(index) {
  stopDrawing();
  state.camera = index;
  state.chosen = state.pens.findIndex(pen => shows(camera(), pen));
  if (!chosen()) addPen();
}

function draw(shape) {
  change(() => {
    stopDrawing();
    state.drawing = shape;
  });
  $("drawing").scrollIntoView({ block: "nearest" });
}

function finish() {
  const shape = state.drawing;
  stopDrawing();
  show();
  const next = { outline: $("dog"), corners: $("width"), zone: $("zones").lastChild?.querySelector("input") }[shape];
  if (!next.value) next.focus();
}

function pointAt(event) {
  const box = $("stage").getBoundingClientRect();
  return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height].map(clamp);
}

const clamp = share => Math.min(Math.max(share, 0), 1);

function isNear(a, b, pixels) {
  return b && Math.hypot((a[0] - b[0]) * $("stage").clientWidth, (a[1] - b[1]) * $("stage").clientHeight) < pixels;
}

function contains(outline, [x, y]) {
  const crossed = sides(outline).filter(([a, b]) => a[1] > y !== b[1] > y && x < a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0]));
  return crossed.length % 2 === 1;
}

function tap(event) {
  const point = pointAt(event), { drawing, points } = state;
  if (!drawing) {
    const index = state.pens.findIndex(pen => shows(camera(), pen) && contains(pen.outline, point));
    if (index >= 0 && index !== state.chosen && !event.target.closest("button")) change(() => state.chosen = index);
  } else if (drawing !== "corners" && points.length > 2 && (isNear(point, points[0], 12) || isNear(point, points.at(-1), 4))) {
    change(finish);
  } else if (!isNear(point, points.at(-1), 4)) {
    change(() => points.push(point) === (drawing === "corners" ? 4 : limits.points) && finish());
  }
}

// Showing

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function place(mark, [x, y]) {
  Object.assign(mark.style, { left: `${100 * x}%`, top: `${100 * y}%` });
  return mark;
}

// Each shape as its class, its points, its name and whether it can be edited.
function shapes() {
  const pen = chosen(), { drawing, points } = state;
  const title = one => one.dog.trim() || one.name;
  const all = state.pens.filter(one => one !== pen && shows(camera(), one)).map(one => ["other", one.outline, title(one), false]);
  if (pen) {
    if (drawing !== "outline") all.push(["pen", pen.outline, title(pen), !drawing]);
    if (drawing !== "corners") all.push(["floor", pen.corners, "", !drawing]);
    all.push(...pen.zones.map(zone => ["zone", zone.outline, zone.name, !drawing]));
    if (drawing) all.push([{ outline: "pen", corners: "floor", zone: "zone" }[drawing], points, "", true]);
  }
  return all.filter(shape => shape[1].length);
}

function showShapes() {
  const labels = [];
  const label = (className, textContent, at) => textContent.trim() && labels.push(place(element("span", { className, textContent }), at));
  $("shapes").replaceChildren(...shapes().map(([kind, points, name]) => {
    const open = points === state.points;
    const line = document.createElementNS($("shapes").namespaceURI, open ? "polyline" : "polygon");
    line.setAttribute("class", kind);
    line.setAttribute("points", points.join(" "));
    const top = middle(sides(points).reduce((a, b) => middle(a)[1] <= middle(b)[1] ? a : b));
    label(kind, name, kind === "zone" ? middle(points) : middle([top, top, top, middle(points)]));
    if (kind === "floor" && !open) ["width", "length"].forEach((side, i) => label(kind, side, middle(points.slice(i, i + 2))));
    return line;
  }));
  $("marks").querySelectorAll("span").forEach(old => old.remove());
  $("marks").prepend(...labels);
}

function handle(kind, points, index) {
  const mark = element("button", { className: kind, textContent: kind === "floor" && !state.drawing ? index + 1 : "" });
  mark.setAttribute("aria-label", `Corner ${index + 1} of the ${kind}. The arrow keys move it.`);
  let moved = false;
  function move(point) {
    if (!moved) earlierStates.push(structuredClone(state));
    moved = true;
    place(mark, points[index] = point);
    tell([]);
    showShapes();
  }
  mark.onpointerdown = event => {
    moved = false;
    mark.setPointerCapture(event.pointerId);
  };
  mark.onpointermove = event => mark.hasPointerCapture(event.pointerId) && move(pointAt(event));
  mark.onkeydown = event => {
    const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
    if (!step) return;
    event.preventDefault();
    move(points[index].map((share, k) => clamp(share + step[k] * (event.shiftKey ? 0.02 : 0.002))));
  };
  return place(mark, points[index]);
}

function bind(input, holder, key) {
  input.value = holder[key];
  input.onfocus = () => earlierStates.push(structuredClone(state));
  input.oninput = () => {
    holder[key] = input.value;
    tell([]);
    showShapes();
    showTabs();
  };
}

function showRows(id, template, items, keys) {
  $(id).replaceChildren(...items.map((item, index) => {
    const row = $(template).content.firstElementChild.cloneNode(true);
    row.querySelectorAll("input").forEach((input, i) => bind(input, item, keys[i]));
    row.querySelector("button").onclick = () => change(() => items.splice(index, 1));
    return row;
  }));
}

function showTabs() {
  const tabs = state.pens.filter(pen => shows(camera(), pen)).map(pen => {
    const tab = element("button", { textContent: [pen.name, pen.dog].filter(text => text.trim()).join(": ") || "No name" });
    tab.setAttribute("aria-pressed", pen === chosen());
    tab.onclick = () => change(() => {
      stopDrawing();
      state.chosen = state.pens.indexOf(pen);
    });
    return tab;
  });
  const add = element("button", { id: "add-pen", textContent: "+ Add a pen", disabled: state.pens.length >= limits.pens });
  add.onclick = () => {
    change(() => {
      stopDrawing();
      addPen();
    });
    $("drawing").scrollIntoView({ block: "nearest" });
  };
  $("tabs").replaceChildren(...tabs, add);
}

function instruction() {
  const pen = chosen(), name = pen?.name.trim() || "the pen";
  if (!pen) return "Choose a pen, or add one.";
  return {
    outline: `Click or tap each corner of ${name} in turn, then Done. Take in its walls, so that a dog that jumps stays inside.`,
    corners: `Mark the four corners of the floor, or of any large rectangle on it that you can measure: ${state.points.length} of 4.`,
    zone: "Click or tap round the zone, then Done. Draw it on the floor, where the dog stands or lies.",
  }[state.drawing] ?? `Drag a corner of ${name} to move it. Add any other pens, then save.`;
}

function show() {
  const pen = chosen(), { drawing, points } = state, { pictures, size } = camera();
  const picture = pictures[moment % pictures.length];
  if ($("picture").src !== picture) $("picture").src = picture;
  $("stage").style.cssText = `--aspect: ${size[0] / size[1]}; --zoom: ${zoom}`;
  $("window").classList.toggle("drawing", Boolean(drawing));
  $("instruction").textContent = instruction();
  $("zoom").textContent = zoom < 4 ? "Zoom in" : "Zoom out";
  $("camera").selectedIndex = state.camera;
  $("another").hidden = pictures.length < 2;
  $("whole").hidden = drawing !== "outline" || points.length > 0;
  $("finish").hidden = !drawing || drawing === "corners" || !points.length;
  $("finish").disabled = points.length < 3;
  $("cancel").hidden = !drawing || !(points.length || content() !== "[]");
  $("undo").hidden = !earlierStates.length;
  $("form").hidden = !pen;
  $("marks").replaceChildren(...shapes().flatMap(([kind, its, , live]) => live ? its.map((_, i) => handle(kind, its, i)) : []));
  showShapes();
  showTabs();
  if (!pen) return;
  for (const key of ["name", "dog", "width", "length"]) bind($(key), pen, key);
  showRows("zones", "zone-row", pen.zones, ["name"]);
  showRows("hours", "hours-row", pen.hours, [0, 1]);
  const outlined = pen.outline.length || points.length > 2;
  $("redraw").disabled = $("floor").disabled = !outlined;
  $("add-zone").disabled = !outlined || pen.zones.length >= limits.zones;
  $("floor").textContent = pen.corners.length ? "Mark its corners again" : "Mark its corners";
  $("sizes").hidden = $("no-floor").hidden = !pen.corners.length;
  $("share-hours").hidden = !pen.hours.length || state.pens.length < 2;
}

// The file

// "2.4", "2,4 m", "240 cm" or "8 ft 6 in". NaN for anything else.
function metres(text) {
  const parts = [...folded(text).matchAll(/(\d*[.,]?\d+) ?([^\d., ]*) ?|./g)];
  const units = parts.map(part => part[1] && Object.keys(UNITS).find(unit => UNITS[unit].test(part[2])));
  if (parts.length === 2 && !parts[1][2]) units[1] = { ft: "in", m: "cm" }[parts[0][2] && units[0]];
  if (parts.length !== 1 && !["ft,in", "m,cm"].includes(units.join())) return NaN;
  return parts.reduce((sum, part, i) => sum + part[1]?.replace(",", ".") * METRES[units[i]], 0);
}

function isSimple(outline) {
  const parts = ([a, b], [c, d]) => turn(a, b, c) * turn(a, b, d) < 0;
  const area = Math.abs(sides(outline).reduce((sum, [a, b]) => sum + turn([0, 0], a, b), 0)) / 2;
  const crosses = sides(outline).some(one => sides(outline).some(other => parts(one, other) && parts(other, one)));
  return !crosses && area > 0.05 * extent(outline, 0) * extent(outline, 1);
}

function* problemsOf(pen) {
  const { size } = cameras.find(one => shows(one, pen));
  const twin = one => one !== pen && folded(one.name) === folded(pen.name) && (!one.camera || !pen.camera || one.camera === pen.camera);
  if (!pen.name.trim() || state.pens.some(twin)) yield "give it a name of its own.";
  if (!isSimple(pen.outline)) yield "its outline crosses itself, or is a line. Drag its corners, or draw it again.";
  else if ([0, 1].some(k => extent(pen.outline, k) * size[k] <= limits.smallest_px)) yield "it is too small to show a dog. Draw it larger.";
  if (pen.corners.length) {
    const at = i => pen.corners[i % 4];
    if ([0, 1, 2, 3].some(i => turn(at(i), at(i + 1), at(i + 2)) > -1e-4)) yield "its floor is not the shape of a rectangle. Mark its corners again.";
    for (const side of ["width", "length"]) {
      const [low, high] = limits.floor_m;
      if (!(metres(pen[side]) >= low && metres(pen[side]) <= high)) yield `give the floor’s ${side}, from ${low} to ${high} m, as in 2.4 m, 240 cm or 8 ft.`;
    }
  }
  const names = pen.zones.map(zone => folded(zone.name));
  if (names.includes("") || new Set(names).size < names.length) yield "give each of its zones a name of its own.";
  if (!pen.zones.every(zone => isSimple(zone.outline))) yield "one of its zones crosses itself, or is a line. Drag its corners.";
  for (const { name, outline } of pen.zones) {
    const meets = [...outline, middle(outline)].some(point => contains(pen.outline, point)) || contains(outline, middle(pen.outline));
    if (!meets) yield `its zone ${name} is outside it. Remove that, and add it to the right pen.`;
  }
  if (pen.hours.some(([from, to]) => from === to ? from : !(from && to))) yield "give two different times for each spell to leave out.";
}

// Cameras of several shapes have no picture in common, so each pen is then in its own video's pixels.
function toFile() {
  const sizes = state.pens.flatMap(pen => cameras.filter(one => shows(one, pen)).map(one => one.size));
  const size = state.others ? state.others.size : sizes.every(one => sameShape(one, sizes[0])) ? sizes[0] : null;
  const pens = state.pens.map(pen => {
    const scale = size ?? cameras.find(one => shows(one, pen)).size;
    const pixels = points => points.map(point => point.map((share, k) => +(share * scale[k]).toFixed(1)));
    return {
      name: pen.name.trim(),
      dog: pen.dog.trim(),
      camera: pen.camera,
      outline: pixels(pen.outline),
      floor: pen.corners.length ? { corners: pixels(pen.corners), size_m: [pen.width, pen.length].map(text => +metres(text).toFixed(3)) } : null,
      zones: pen.zones.map(zone => ({ name: zone.name.trim(), outline: pixels(zone.outline) })),
      leave_out: pen.hours.filter(([from]) => from),
    };
  });
  return { format: limits.format, version: limits.version, picture_size: size, pens: [...pens, ...state.others?.pens ?? []] };
}

// Throws a RangeError that says what does not fit, or any other error for a file of another layout.
function fromFile(file) {
  const pens = [], others = [];
  if ((file.format ?? limits.format) !== limits.format || !file.pens.length) throw new TypeError();
  if (file.version > limits.version) throw new RangeError("it was saved by a newer mmrgbtdog. Upgrade to open it.");
  const only = (stored, ...keys) => {
    if (Object.keys(stored).some(key => !keys.includes(key))) throw new TypeError();
  };
  only(file, "format", "version", "picture_size", "pens");
  const unnamed = cameras.length === 1 && !cameras[0].name && new Set(file.pens.map(pen => pen.camera)).size === 1;
  file.pens.forEach((stored, index) => {
    only(stored, "name", "dog", "camera", "outline", "floor", "zones", "leave_out");
    const pen = { name: String(stored.name || `Pen ${index + 1}`), dog: String(stored.dog ?? ""), camera: (!unnamed && stored.camera) || (cameras[1] ? camera().name : null) };
    const own = cameras.find(one => shows(one, pen)), size = file.picture_size ?? own?.size;
    if (!own) return others.push(stored);
    if (!sameShape(size, own.size)) throw new RangeError(`it was drawn on a picture of ${size.join(" × ")}, and this one is ${own.size.join(" × ")}. Draw the pens again.`);
    const shares = (points, fewest) => {
      if (points.length < fewest || !points.every(point => point.length === 2 && point.every(Number.isFinite))) throw new TypeError();
      return points.map(point => point.map((pixel, k) => pixel / size[k]));
    };
    const [width, length] = stored.floor ? stored.floor.size_m.map(side => `${side} m`) : ["", ""];
    pens.push({
      ...pen, width, length,
      outline: shares(stored.outline, 3),
      corners: stored.floor ? shares(stored.floor.corners, 4) : [],
      zones: (stored.zones ?? []).map(zone => ({ name: String(zone.name ?? ""), outline: shares(zone.outline, 3) })),
      hours: (stored.leave_out ?? []).map(([from, to]) => [from, to].map(text => text.match(/^((?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d)??)(?::00)?$/)[1])),
    });
  });
  return { pens, others: others.length ? { size: file.picture_size ?? null, pens: others } : null };
}

function openFile(text, name) {
  try {
    const opened = fromFile(JSON.parse(text));
    change(() => {
      Object.assign(state, opened, { chosen: -1, drawing: null, points: [] });
      chooseCamera(Math.max(cameras.findIndex(one => opened.pens.some(pen => shows(one, pen))), 0));
    });
    saved = content();
    if (opened.others) tell([`${name} also holds pens of cameras that are not shown here. They are kept as they are.`]);
  } catch (error) {
    const typed = "it is not a file of pens as this page saves them. If it was typed by hand, give it to mmrgbtdog pens with --pens.";
    tell([`${name} was not opened: ${error instanceof RangeError ? error.message : typed}`]);
  }
}

function save() {
  if (state.drawing && state.points.length && state.points.length < (state.drawing === "corners" ? 4 : 3)) {
    return tell(["Not saved: a shape is half drawn. Finish it, or press Cancel."]);
  }
  if (content() === "[]" && !state.points.length) return tell(["Not saved: draw a pen first."]);
  change(stopDrawing);
  const problems = state.pens.flatMap(pen => [...problemsOf(pen)].map(text => `Not saved. ${pen.name.trim() || "A pen"}: ${text}`));
  if (problems.length) return tell([...new Set(problems)]);
  // A point goes on one line.
  const text = JSON.stringify(toFile(), null, 1).replace(/\[\n *([-\d.]+),\n *([-\d.]+)\n *\]/g, "[$1, $2]");
  element("a", { download: "pens.json", href: URL.createObjectURL(new Blob([`${text}\n`], { type: "application/json" })) }).click();
  saved = content();
  $("saved").hidden = false;
}

const cancel = () => change(() => {
  state.points = [];
  stopDrawing();
  if (!chosen()) chooseCamera(state.camera);
});
const actions = {
  save, cancel,
  window: tap,
  finish: () => change(finish),
  whole: () => change(() => {
    state.points = [[0, 0], [1, 0], [1, 1], [0, 1]];
    finish();
  }),
  undo: () => {
    const now = JSON.stringify(state);
    while (earlierStates.length && JSON.stringify(state) === now) state = earlierStates.pop();
    tell([]);
    show();
  },
  another: () => {
    moment++;
    show();
  },
  zoom: () => {
    const view = $("window"), [x, y] = middle(state.points.length ? state.points : chosen()?.outline.length ? chosen().outline : [[0.5, 0.5]]);
    zoom = zoom < 4 ? 2 * zoom : 1;
    show();
    view.scrollTo(x * view.scrollWidth - view.clientWidth / 2, y * view.scrollHeight - view.clientHeight / 2);
  },
  redraw: () => draw("outline"),
  floor: () => draw("corners"),
  "add-zone": () => draw("zone"),
  "no-floor": () => change(() => chosen().corners = []),
  "add-hours": () => change(() => chosen().hours.push(["", ""])),
  "share-hours": () => change(() => state.pens.forEach(pen => pen.hours = structuredClone(chosen().hours))),
  remove: () => change(() => {
    state.pens.splice(state.chosen, 1);
    Object.assign(state, { chosen: -1, drawing: null });
    chooseCamera(state.camera);
  }),
  open: () => $("file").click(),
};
for (const [id, action] of Object.entries(actions)) $(id).onclick = action;
$("file").onchange = async () => {
  const [file] = $("file").files;
  if (file) openFile(file.size > limits.bytes ? "" : await file.text(), file.name);
  $("file").value = "";
};
$("camera").append(...cameras.map(one => new Option(one.name)));
$("camera").onchange = () => change(() => chooseCamera($("camera").selectedIndex));
$("cameras").hidden = cameras.length < 2;
addEventListener("keydown", event => event.key === "Escape" && state.drawing && cancel());
window.onbeforeunload = event => content() === saved ? undefined : event.preventDefault();

addPen();
saved = content();
if (earlier) openFile(JSON.stringify(earlier), "The file given");
earlierStates.length = 0;
show();

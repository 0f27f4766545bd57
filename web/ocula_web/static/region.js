// Move and resize the circle on a photograph, by pointer or keyboard. The form holds its place.
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
let dragged = null;

function parts(target) {
  const figure = target.closest("figure.moving");
  return figure && { figure, picture: figure.querySelector("svg"), fields: figure.querySelector(".placing").elements };
}

const circleOf = ({ fields }) => ({ x: +fields.x.value, y: +fields.y.value, radius: +fields.radius.value });

function place({ figure, picture, fields }, change) {
  const { width, height } = picture.viewBox.baseVal;
  const wanted = { ...circleOf({ fields }), ...change };
  fields.x.value = Math.round(clamp(wanted.x, 0, width));
  fields.y.value = Math.round(clamp(wanted.y, 0, height));
  fields.radius.value = Math.round(wanted.radius); // the slider keeps it within its limits
  const { x, y, radius } = circleOf({ fields });
  for (const circle of figure.querySelectorAll(".region circle")) {
    for (const attribute of Object.entries({ cx: x, cy: y, r: radius })) circle.setAttribute(...attribute);
  }
}

function pointOf(event, picture) {
  return new DOMPoint(event.clientX, event.clientY).matrixTransform(picture.getScreenCTM().inverse());
}

document.addEventListener("click", ({ target }) => {
  if (target.matches(".move-region")) {
    const figure = target.closest("figure");
    figure.classList.add("moving");
    figure.querySelector("svg").tabIndex = 0;
    figure.querySelector("svg").focus();
  }
  if (target.matches(".placing .cancel")) {
    const moving = parts(target);
    target.form.reset();
    place(moving, JSON.parse(target.value));
    moving.picture.removeAttribute("tabindex");
    moving.figure.classList.remove("moving");
    moving.figure.querySelector(".move-region").focus();
  }
});

document.addEventListener("input", ({ target }) => target.matches(".placing [name=radius]") && place(parts(target), {}));

document.addEventListener("pointerdown", (event) => {
  const moving = event.target.closest("svg") && parts(event.target);
  if (!moving) return;
  const point = pointOf(event, moving.picture);
  const { x, y, radius } = circleOf(moving);
  const distance = Math.hypot(point.x - x, point.y - y);
  const onRim = Math.abs(distance - radius) < Math.min(radius / 3, 14 / moving.picture.getScreenCTM().a);
  // Inside, the circle follows the pointer; outside, it jumps to it.
  dragged = { moving, onRim, dx: distance < radius ? x - point.x : 0, dy: distance < radius ? y - point.y : 0 };
  moving.picture.setPointerCapture(event.pointerId);
  drag(event);
});

function drag(event) {
  if (!dragged) return;
  const { moving, onRim, dx, dy } = dragged;
  const point = pointOf(event, moving.picture);
  const { x, y } = circleOf(moving);
  place(moving, onRim ? { radius: Math.hypot(point.x - x, point.y - y) } : { x: point.x + dx, y: point.y + dy });
}

document.addEventListener("pointermove", drag);
for (const end of ["pointerup", "pointercancel"]) document.addEventListener(end, () => (dragged = null));

document.addEventListener("keydown", (event) => {
  const moving = event.target.matches("svg") && parts(event.target);
  const move = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (!moving || !move) return;
  event.preventDefault();
  const step = Math.ceil(moving.picture.viewBox.baseVal.width / 200);
  const { x, y } = circleOf(moving);
  place(moving, { x: x + step * move[0], y: y + step * move[1] });
});

// DOM helpers: element creation and pointer drags.

const DRAG_THRESHOLD_PIXELS = 3;

/** Create an element. String children become text nodes and are never parsed as HTML. */
export function createElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function createButton(label, title, onclick) {
  return createElement("button", { type: "button", title, onclick }, label);
}

export function createRow(...children) {
  return createElement("div", { className: "row" }, ...children);
}

/**
 * Track the drag that `downEvent` starts. `target` captures the pointer and must outlive it.
 * Once the pointer passes the drag threshold, `onMove(event, deltaX, deltaY)` receives each event
 * and the offset in pixels from the previous one.
 */
export function trackDrag(target, downEvent, onMove, onEnd) {
  const controller = new AbortController();
  const addListener = (type, listener) =>
    target.addEventListener(type, listener, { signal: controller.signal });
  let previousEvent = downEvent;
  target.setPointerCapture(downEvent.pointerId);
  addListener("pointermove", (event) => {
    const deltaX = event.clientX - previousEvent.clientX;
    const deltaY = event.clientY - previousEvent.clientY;
    if (previousEvent === downEvent && Math.hypot(deltaX, deltaY) < DRAG_THRESHOLD_PIXELS) return;
    previousEvent = event;
    onMove(event, deltaX, deltaY);
  });
  addListener("lostpointercapture", () => {
    controller.abort();
    onEnd?.();
  });
}

/** Return the pointer's position in `target`, normalized to [0, 1] at any zoom of the graph. */
export function getNormalizedPointer(target, event) {
  const bounds = target.getBoundingClientRect();
  return {
    x: (event.clientX - bounds.left) / bounds.width,
    y: (event.clientY - bounds.top) / bounds.height,
  };
}

/** Add or remove trailing children until `parent` has `count`, and return them. */
export function resizeChildren(parent, count, createChild) {
  while (parent.children.length > count) parent.lastChild.remove();
  while (parent.children.length < count) parent.append(createChild(parent.children.length));
  return [...parent.children];
}

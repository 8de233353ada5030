// Lifecycle helpers for WanView's DOM widgets, in both of ComfyUI's node renderers.

import { app } from "../../../scripts/app.js";

// ComfyUI has no event for every change: scripts and uploads set widget values without one.
const POLL_INTERVAL_MS = 200;

/** Wrap the method `target[name]` so that `callback` runs after it. */
export function chainCallback(target, name, callback) {
  const original = target[name];
  target[name] = function (...args) {
    const result = original?.apply(this, args);
    callback(...args);
    return result;
  };
}

/** Call `callback` periodically while `node` is in the displayed graph. */
export function pollWhileDisplayed(node, callback) {
  let timer;
  chainCallback(node, "onAdded", () => {
    clearInterval(timer);
    timer = setInterval(() => {
      if (!node.graph?.nodes.includes(node)) clearInterval(timer);
      else if (node.graph === app.canvas.graph && !app.configuringGraph) callback();
    }, POLL_INTERVAL_MS);
  });
}

/**
 * Ensure that the element of `widget` is mounted. After an undo or a tab switch, Nodes 2.0 reuses
 * the component of the previous node with this ID, which still holds the previous element.
 */
export function remountWidget(node, { element, name }) {
  element.dataset.wanviewWidget = name;
  if (element.isConnected) return;
  const nodeSelector = `[data-node-id="${CSS.escape(node.id)}"]`;
  document.querySelector(`${nodeSelector} [data-wanview-widget="${name}"]`)?.replaceWith(element);
}

// Keyboard shortcuts. ComfyUI handles Ctrl+Z and Delete for its graph unless a text input has
// focus, so a click in the editor focuses a hidden input.

import { createElement } from "./dom.mjs";

export function bindShortcuts(root, state, frameAll, signal) {
  const hiddenInput = createElement("input", {
    className: "shortcut-input",
    readOnly: true,
    ariaLabel: "Editor shortcuts",
  });
  const actions = {
    " ": () => state.togglePlayback(),
    arrowleft: () => state.seekFrame(state.frame - 1),
    arrowright: () => state.seekFrame(state.frame + 1),
    arrowdown: () => state.seekKey(-1),
    arrowup: () => state.seekKey(1),
    home: () => state.seekFrame(0),
    end: () => state.seekFrame(state.lastFrame),
    k: () => state.addKey(),
    delete: () => state.deleteKey(),
    backspace: () => state.deleteKey(),
    c: () => state.toggleCameraView(),
    f: frameAll,
    "ctrl+z": (event) => (event.shiftKey ? state.redoEdit() : state.undoEdit()),
    "ctrl+y": () => state.redoEdit(),
  };
  const focusHiddenInput = () => hiddenInput.focus({ preventScroll: true });
  const isNumberInput = (target) => target.type === "number";

  root.append(hiddenInput);
  root.addEventListener("keydown", (event) => {
    const shortcut = (event.ctrlKey || event.metaKey ? "ctrl+" : "") + event.key.toLowerCase();
    if (isNumberInput(event.target) && /enter$|^escape$/.test(shortcut)) focusHiddenInput();
    if (event.target !== hiddenInput || !Object.hasOwn(actions, shortcut)) return;
    event.preventDefault();
    event.stopPropagation();
    actions[shortcut](event);
  });
  // The capture phase commits a partly typed number before the click moves the playhead.
  const handlePointerDown = (event) => {
    if (!isNumberInput(event.target)) focusHiddenInput();
  };
  root.addEventListener("pointerdown", handlePointerDown, { capture: true });
  root.addEventListener("mousedown", (event) => {
    if (!isNumberInput(event.target)) event.preventDefault();
  });
  root.addEventListener("click", (event) => {
    const isPointerClick = event.detail > 0;
    if (event.target.type === "checkbox" && isPointerClick) focusHiddenInput();
  });
  retainFocus(root, focusHiddenInput, signal);
}

/** Return the focus to the editor after a click on one of ComfyUI's buttons, such as Run. */
function retainFocus(root, focusEditor, signal) {
  let isActive = false;
  const findCommandButton = ({ target }) =>
    target.closest("button:not([aria-haspopup], [data-node-id] *, .dom-widget *, [role=dialog] *)");
  const handlePointerDown = (event) => {
    isActive = root.contains(event.target) || (isActive && Boolean(findCommandButton(event)));
  };
  const handleClick = (event) => {
    if (isActive && document.activeElement === findCommandButton(event)) focusEditor();
  };
  window.addEventListener("pointerdown", handlePointerDown, { capture: true, signal });
  window.addEventListener("click", handleClick, { capture: true, signal });
}

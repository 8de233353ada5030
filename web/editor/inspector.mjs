// Numeric fields for the camera at the playhead. Editing a field sets a key at that frame.

import { createElement, createRow, trackDrag } from "./dom.mjs";
import { setEase, setPivotTracking } from "./edits.mjs";

const applyAngleDrag = (value, pixels) => value + pixels / 2;
const applyScaleDrag = (value, pixels) => value * Math.exp(pixels / 200);
const POSE_FIELDS = {
  azimuth: {
    label: "Around",
    rangeName: "angle",
    title: "Azimuth around the aim, in degrees. It continues past 360 for full revolutions",
    applyDrag: applyAngleDrag,
  },
  elevation: {
    label: "Above",
    rangeName: "angle",
    title: "Elevation above the aim, in degrees",
    applyDrag: applyAngleDrag,
  },
  distance: {
    label: "Distance",
    rangeName: "distance",
    title: "Distance from the camera to its aim",
    applyDrag: applyScaleDrag,
  },
  roll: {
    label: "Roll",
    rangeName: "angle",
    title: "Rotation about the optical axis, in degrees",
    applyDrag: applyAngleDrag,
  },
  focal_length: {
    label: "Lens mm",
    rangeName: "focal_length",
    title: "Focal length on a full-frame sensor",
    applyDrag: applyScaleDrag,
  },
};
const LIMIT_FORMAT = { maximumFractionDigits: 6 };
const SELECTION_LABELS = { camera: "Camera", aim: "Aim", pivot: "Pivot" };

export class PoseInspector {
  #updateCallbacks = [];
  #selectionLabel = createElement("span", { className: "selection" });

  constructor(state) {
    this.state = state;
    const poseFields = Object.keys(POSE_FIELDS).map((name) => this.#createPoseField(name));
    const coordinateFields = [..."xyz"].map((axis) => this.#createCoordinateField(axis));
    this.rows = [
      createRow(...poseFields),
      createRow(this.#selectionLabel, ...coordinateFields, ...this.#createKeyCheckboxes()),
    ];
  }

  update() {
    this.#selectionLabel.textContent = SELECTION_LABELS[this.state.selection];
    for (const updateField of this.#updateCallbacks) updateField();
  }

  #createPoseField(name) {
    const { state } = this;
    return this.#createNumberField({
      ...POSE_FIELDS[name],
      getValue: () => state.currentPose[name],
      setValue: (value) => state.editPose({ ...state.currentPose, [name]: value }),
    });
  }

  #createCoordinateField(axis) {
    const { state } = this;
    return this.#createNumberField({
      label: axis,
      rangeName: "coordinate",
      title: "Position of the selected handle. z is up",
      getValue: () => state.selectedPoint[axis],
      setValue: (value) =>
        state.moveSelection(Object.assign(state.selectedPoint.clone(), { [axis]: value })),
      applyDrag: (value, pixels) => value + (pixels * state.currentPose.distance) / 300,
    });
  }

  #createKeyCheckboxes() {
    const { state } = this;
    return [
      this.#createCheckbox({
        label: "Aim at pivot",
        title: "Off: this key has an aim of its own, which you can drag",
        getValue: (key) => !key.aim,
        setValue(key, tracksPivot) {
          state.previewEdit(setPivotTracking(state.path, key, tracksPivot));
          state.update({ selection: tracksPivot ? "camera" : "aim" });
        },
      }),
      this.#createCheckbox({
        label: "Ease",
        title: "The camera comes to rest at this key",
        getValue: (key) => key.ease,
        setValue: (key, ease) => state.previewEdit(setEase(state.path, key, ease)),
      }),
    ];
  }

  /** Create a number input. Dragging its label sets it to `applyDrag(value, pixels)`. */
  #createNumberField({ label, title, rangeName, getValue, setValue, applyDrag }) {
    const { state } = this;
    const [min, max] = state.nodeAdapter.limits.ranges[rangeName];
    const applyValue = (value) => {
      if (value >= min && value <= max) return setValue(value);
      const range = [min, max].map((limit) => limit.toLocaleString("en", LIMIT_FORMAT)).join(" to ");
      state.update({ notice: `Not changed: ${label} must be from ${range}, got ${value}.` });
    };
    const input = createElement("input", { type: "number", step: "any", ariaLabel: label });
    let isTyping = false;
    const commitInput = () => {
      if (isTyping && Number.isFinite(input.valueAsNumber)) applyValue(input.valueAsNumber);
      isTyping = false;
      state.commitEdit();
      state.notifyListeners();
    };
    input.oninput = () => (isTyping = true);
    input.onkeydown = (event) => {
      if (event.key === "Escape") isTyping = false;
    };
    input.onfocus = () => input.select();
    input.onchange = commitInput;
    input.onblur = commitInput;

    const labelElement = createElement("span", { title: `${title}. Drag to change it.` }, label);
    const handleMove = (_, deltaX) => applyValue(applyDrag(getValue(), deltaX));
    labelElement.onpointerdown = (event) =>
      trackDrag(labelElement, event, handleMove, () => state.commitEdit());

    this.#updateCallbacks.push(() => {
      const value = getValue();
      const text = String(Number(value.toFixed(Math.abs(value) < 10 ? 3 : 1)));
      if (!isTyping && input.value !== text) input.value = text;
    });
    return createElement("div", { className: "number" }, labelElement, input);
  }

  /** Create a checkbox for a property of the current key. It is disabled between keys. */
  #createCheckbox({ label, title, getValue, setValue }) {
    const { state } = this;
    const input = createElement("input", { type: "checkbox" });
    input.onchange = () => {
      setValue(state.currentKey, input.checked);
      state.commitEdit();
    };
    this.#updateCallbacks.push(() => {
      input.disabled = !state.currentKey;
      input.checked = Boolean(state.currentKey && getValue(state.currentKey));
    });
    return createElement("label", { title }, input, label);
  }
}

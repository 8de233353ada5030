// Drag and wheel navigation in the main view. In the overview it moves the overview camera. In the
// camera view it moves the path's camera and sets a key.

import { trackDrag } from "./dom.mjs";
import { RADIANS_PER_DEGREE, clamp } from "./math.mjs";
import { orbitPose, panPose, translatePose } from "./pose.mjs";

const ORBIT_DEGREES_PER_PIXEL = 0.35;
const WHEEL_DEBOUNCE_MS = 250; // A pause of this length ends an undo step.

export function bindNavigation(state, viewport, isGizmoDragging) {
  const getPose = () => (state.isCameraView ? state.currentPose : viewport.overviewPose);
  const setPose = (pose) => {
    if (state.isCameraView) return state.editPose(pose);
    viewport.overviewPose = { ...pose, elevation: clamp(pose.elevation, -90, 90) };
    state.notifyListeners();
  };

  viewport.canvas.addEventListener("pointerdown", (downEvent) => {
    if (isGizmoDragging()) return;
    const handleMove = (_, deltaX, deltaY) => {
      const mode = getDragMode(downEvent, state.isCameraView);
      const pose = getPose();
      setPose(applyDrag(pose, mode, deltaX, deltaY, viewport.getPixelsPerRadian(pose)));
    };
    trackDrag(viewport.canvas, downEvent, handleMove, () => state.commitEdit());
  });

  let commitTimer;
  const handleWheel = (event) => {
    event.preventDefault();
    event.stopPropagation();
    const pixels = clamp(event.deltaY * (event.deltaMode ? 30 : 1), -200, 200);
    const pose = getPose();
    setPose({ ...pose, distance: pose.distance * Math.exp(pixels / 1000) });
    clearTimeout(commitTimer);
    commitTimer = setTimeout(() => state.commitEdit(), WHEEL_DEBOUNCE_MS);
  };
  viewport.element.addEventListener("wheel", handleWheel, { passive: false });
}

function getDragMode({ button, shiftKey }, isCameraView) {
  if (button === 0 && !shiftKey) return "orbit";
  return button === 2 && isCameraView ? "pan" : "translate";
}

/** Return `pose` moved so that the scene follows the pointer. */
function applyDrag(pose, mode, deltaX, deltaY, pixelsPerRadian) {
  if (mode === "orbit") {
    return orbitPose(pose, -deltaX * ORBIT_DEGREES_PER_PIXEL, deltaY * ORBIT_DEGREES_PER_PIXEL);
  }
  const radiansX = deltaX / pixelsPerRadian;
  const radiansY = deltaY / pixelsPerRadian;
  if (mode === "pan") {
    return panPose(pose, radiansX / RADIANS_PER_DEGREE, -radiansY / RADIANS_PER_DEGREE);
  }
  return translatePose(pose, -radiansX * pose.distance, -radiansY * pose.distance);
}

// Parses and validates the stored path JSON, which is untrusted input. camera/keyframes.py defines
// the schema, and the node passes its `limits` to the editor.

const KEY_DEFAULTS = {
  azimuth: 0,
  elevation: 0,
  distance: 4,
  roll: 0,
  focal_length: 50,
  aim: null,
  ease: false,
  baked: false,
};
const PATH_DEFAULTS = {
  pivot: [0, 0, 0],
  world: [0, 0, 0, 1],
  framing: [0, 0, 0, 1],
  shift: [0, 0],
  squeeze: 1,
  scene: {},
};
const VERSIONS = [1, 2];
const MAX_QUOTED_LENGTH = 80;

/** Parse `text` into a path. If it is invalid, throw an Error with a message for the user. */
export function parsePath(text, limits) {
  if (typeof text !== "string" || text.length > limits.text) {
    throw new Error(`path must be a string of at most ${limits.text} characters`);
  }
  const json = JSON.parse(text.trim());
  if (!VERSIONS.includes(json?.version)) {
    throw new Error(
      `version must be 1 or 2, got ${formatValue(json?.version)}, so WanView may need an update`,
    );
  }
  if (!Array.isArray(json.keys)) {
    throw new Error(`keys must be an array, got ${formatValue(json.keys)}`);
  }
  const keys = json.keys.map((key) => ({ ...KEY_DEFAULTS, ...key }));
  const path = { ...PATH_DEFAULTS, ...json, keys, version: VERSIONS.at(-1) };
  const errorMessage = findPathError(path, limits);
  if (errorMessage) throw new Error(errorMessage);
  return path;
}

/** Return a message for the first field of `path` that Python would reject, or undefined. */
export function findPathError(path, limits) {
  const isInRange = (value, rangeName) => {
    const [min, max] = limits.ranges[rangeName];
    return typeof value === "number" && value >= min && value <= max;
  };
  const isVector = (value, length, rangeName) =>
    Array.isArray(value) &&
    value.length === length &&
    value.every((component) => isInRange(component, rangeName));
  const isAngle = (value) => isInRange(value, "angle");
  const isPoint = (value) => isVector(value, 3, "coordinate");
  const isQuaternion = (value) =>
    isVector(value, 4, "world") && Math.abs(Math.hypot(...value) ** 2 - 1) <= 1e-3;
  const pathValidators = {
    version: (value) => VERSIONS.includes(value),
    pivot: isPoint,
    keys: (keys) => keys.length >= 1 && keys.length <= limits.keys,
    world: isQuaternion,
    framing: isQuaternion,
    scene: (value) => value?.constructor === Object,
    shift: (value) => isVector(value, 2, "shift"),
    squeeze: (value) => isInRange(value, "squeeze"),
  };
  const createKeyValidators = (previousKey) => ({
    at: (value) => isInRange(value, "at") && !(value - previousKey?.at < limits.gap),
    azimuth: isAngle,
    elevation: isAngle,
    distance: (value) => isInRange(value, "distance"),
    roll: isAngle,
    focal_length: (value) => isInRange(value, "focal_length"),
    aim: (value) => value === null || isPoint(value),
    ease: (value) => typeof value === "boolean",
    baked: (value) => value === undefined || typeof value === "boolean",
  });
  const keyErrors = path.keys.map((key, index) =>
    findFieldError(key, createKeyValidators(path.keys[index - 1]), `keys.${index}.`),
  );
  return findFieldError(path, pathValidators, "") ?? keyErrors.find(Boolean);
}

function findFieldError(object, validators, prefix) {
  const unknownField = Object.keys(object).find((name) => !Object.hasOwn(validators, name));
  if (unknownField !== undefined) {
    return `${prefix}${unknownField.slice(0, MAX_QUOTED_LENGTH)} is unknown`;
  }
  const invalidField = Object.keys(validators).find((name) => !validators[name](object[name]));
  if (invalidField === undefined) return undefined;
  return `${prefix}${invalidField} is out of range, got ${formatValue(object[invalidField])}`;
}

function formatValue(value) {
  return String(JSON.stringify(value)).slice(0, MAX_QUOTED_LENGTH);
}

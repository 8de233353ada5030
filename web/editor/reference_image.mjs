// The reference image as a three.js object: a textured plane, or a point cloud if it has depth.
// Both use the input coordinates of `getFrustumMatrix`, so moving them only updates a matrix.

import * as three from "../vendor/three.min.mjs";

/** Decode the file that Edit Path writes: RGBA bytes per pixel, then optional float32 depths. */
export function createReferenceImage(buffer, [width, height]) {
  const pixelCount = width * height;
  const rgba = new Uint8Array(buffer, 0, 4 * pixelCount);
  if (buffer.byteLength === rgba.length) return createImagePlane(rgba, width, height);
  const depths = new Float32Array(buffer, rgba.length, pixelCount);
  return createPointCloud(rgba, depths, width, height);
}

function createImagePlane(rgba, width, height) {
  const texture = new three.DataTexture(rgba, width, height);
  texture.colorSpace = three.SRGBColorSpace;
  texture.magFilter = three.LinearFilter;
  texture.minFilter = three.LinearFilter;
  texture.needsUpdate = true;
  const geometry = new three.PlaneGeometry().translate(0.5, 0.5, 1);
  const material = new three.MeshBasicMaterial({ map: texture, side: three.DoubleSide });
  return new three.Mesh(geometry, material);
}

function createPointCloud(rgba, depths, width, height) {
  const positions = new Float32Array(3 * depths.length);
  const colors = new Float32Array(3 * depths.length);
  const color = new three.Color();
  depths.forEach((depth, index) => {
    const u = ((index % width) + 0.5) / width;
    const v = (Math.floor(index / width) + 0.5) / height;
    positions.set([u * depth, v * depth, depth], 3 * index);
    color.setRGB(
      rgba[4 * index] / 255,
      rgba[4 * index + 1] / 255,
      rgba[4 * index + 2] / 255,
      three.SRGBColorSpace,
    );
    color.toArray(colors, 3 * index);
  });
  const geometry = new three.BufferGeometry()
    .setAttribute("position", new three.BufferAttribute(positions, 3))
    .setAttribute("color", new three.BufferAttribute(colors, 3));
  const material = new three.PointsMaterial({ vertexColors: true, sizeAttenuation: false });
  return Object.assign(new three.Points(geometry, material), { userData: { width } });
}

"""Opening a USD stage only after validating the path of every layer that it would load."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pxr import Ar, Sdf, Tf, Usd

from ....utils.filesystem import detect_text_encoding, is_within_roots, read_text_file
from ...cameras import CameraError
from ..file_access import make_outside_roots_error
from ..read_context import ReadContext

MAX_LAYERS = 10_000

_FLATTEN_HINT = "Flatten it with usdcat --flatten, or export the camera alone."


def open_stage(context: ReadContext) -> Usd.Stage:
    """Validate the file's layers by a breadth-first traversal, and open its stage."""
    root_layer = _open_root_layer(context.validate_path(context.path).absolute())
    layers = [root_layer]  # the traversal queue, which also keeps each layer open for the stage
    visited_identifiers = {root_layer.identifier}
    for layer in layers:
        for asset_path in _iterate_asset_paths(layer, context):
            identifier = _resolve_asset(asset_path, layer, context)
            if not identifier or identifier in visited_identifiers:
                continue
            visited_identifiers.add(identifier)
            # The stage reports an unreadable layer, such as MaterialX, as a composition error.
            with suppress(Tf.ErrorException):
                if dependency := _open_layer(identifier):
                    layers.append(dependency)
        if len(layers) > MAX_LAYERS:
            raise CameraError(f"The stage has over {MAX_LAYERS:,} layers. {_FLATTEN_HINT}")
    return Usd.Stage.Open(root_layer)


def _open_root_layer(path: Path) -> Sdf.Layer:
    """Open the layer at `path`, accepting a byte-order mark, which USD's parser rejects."""
    identifier = str(path)
    if detect_text_encoding(path) != "utf-8":
        text_format = Sdf.FileFormat.FindById("usda")
        layer = Sdf.Layer.Find(identifier) or Sdf.Layer.New(text_format, identifier)
        layer.ImportFromString(read_text_file(path))
        return layer
    layer = _open_layer(identifier)
    if not layer:
        raise CameraError("USD cannot open the file. Export it again.")
    return layer


def _open_layer(identifier: str) -> Sdf.Layer | None:
    """Open a layer. USD's cached copy may be stale, so reload it unless it has unsaved edits."""
    layer = Sdf.Layer.Find(identifier)
    if layer and not layer.dirty:
        layer.Reload(force=True)
    return layer or Sdf.Layer.FindOrOpen(identifier)


def _iterate_asset_paths(layer: Sdf.Layer, context: ReadContext) -> Iterator[str]:
    """Yield the sublayers, references, payloads and value clips of all variants, not textures."""
    yield from filter(None, layer.GetCompositionAssetDependencies())
    prim_specs = [layer.pseudoRoot]  # the traversal queue
    for prim_spec in prim_specs:
        prim_specs += prim_spec.nameChildren
        for variant_set in prim_spec.variantSets.values():
            prim_specs += [variant.primSpec for variant in variant_set.variantList]
        clip_sets = prim_spec.GetInfo("clips") if prim_spec.HasInfo("clips") else {}
        for clip_set in clip_sets.values():
            if "templateAssetPath" in clip_set and context.options.roots is not None:
                raise CameraError(
                    "The stage's value clips use templateAssetPath, whose files cannot be "
                    f"validated. {_FLATTEN_HINT}"
                )
            yield from (asset.path for asset in clip_set.get("assetPaths", ()))
            if manifest := clip_set.get("manifestAssetPath"):
                yield manifest.path


def _resolve_asset(asset_path: str, layer: Sdf.Layer, context: ReadContext) -> str | None:
    """Return the validated identifier of an asset of `layer`, or None if it does not exist."""
    if Sdf.VariableExpression.IsExpression(asset_path) and context.options.roots is not None:
        raise CameraError(
            f"The asset path {asset_path[:80]} is a variable expression, which cannot be "
            f"validated. {_FLATTEN_HINT}"
        )
    layer_path = Sdf.Layer.SplitIdentifier(asset_path)[0]
    # Check the unresolved path first, so that USD's resolver never accesses a disallowed one.
    unresolved_path = _get_file_path(layer.realPath).parent / _get_file_path(layer_path)
    if not is_within_roots(unresolved_path, context.options.roots):
        raise make_outside_roots_error(unresolved_path)
    identifier = str(Ar.GetResolver().Resolve(layer.ComputeAbsolutePath(layer_path)))
    if not identifier:
        return None
    context.validate_path(_get_file_path(identifier))
    return identifier


def _get_file_path(identifier: str) -> Path:
    """Return the file on disk for `identifier`: scene.usdz for scene.usdz[camera.usda]."""
    return Path(Ar.SplitPackageRelativePathOuter(identifier)[0])

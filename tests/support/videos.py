"""Test videos with a flash and a beep at the same instant, written and read with PyAV alone."""

from fractions import Fraction
from typing import NamedTuple

import av
import numpy as np

FLASH_INDEX = 20
SAMPLE_RATE = 44_100


class DecodedVideo(NamedTuple):
    frames: np.ndarray  # [N, H, W, 3] uint8
    times: np.ndarray  # [N] seconds
    samples: np.ndarray  # [S]: the first audio channel
    sample_times: np.ndarray  # [S] seconds


def write_video(
    path,
    size=(64, 36),
    rate=24,
    times=None,
    has_audio=True,
    audio_start=0.0,
    pixel_aspect=Fraction(1),
    rotation=0,
    hflip=False,
):
    """Write frames at `times`, by default 30 at `rate`. The top left quadrant is red."""
    times = times or [index / rate for index in range(30)]
    with av.open(path, "w") as container:
        stream = container.add_stream("h264", rate, {"preset": "ultrafast", "crf": "10", "g": "8"})
        stream.codec_context.width, stream.codec_context.height = size
        stream.codec_context.sample_aspect_ratio = pixel_aspect
        if rotation or hflip:
            stream.set_display_rotation(rotation, hflip=hflip)
        if has_audio:
            _write_beep(container, audio_start, float(times[FLASH_INDEX]), float(times[-1]) + 0.1)
        for index, time in enumerate(times):
            pixels = np.full((*size[::-1], 3), 240 if index == FLASH_INDEX else index, np.uint8)
            pixels[: size[1] // 2, : size[0] // 2] = (200, 40, 40)
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.time_base = 1 / Fraction(rate)
            frame.pts = round(time * rate)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))


def _write_beep(container, start, beep_time, end):
    stream = container.add_stream("aac", SAMPLE_RATE, layout="mono")
    times = np.arange(start, end, 1 / SAMPLE_RATE) - beep_time
    samples = np.sin(6000 * times) * ((times >= 0) & (times < 0.05))
    frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "fltp", "mono")
    frame.sample_rate = SAMPLE_RATE
    frame.time_base = Fraction(1, SAMPLE_RATE)
    frame.pts = round(start * SAMPLE_RATE)
    container.mux(stream.encode(frame) + stream.encode(None))


def read_video(path):
    """Decode all frames and audio of `path`, with their presentation times."""
    with av.open(path) as container:
        decoded = list(container.decode())
    video = [frame for frame in decoded if isinstance(frame, av.VideoFrame)]
    audio = [frame for frame in decoded if isinstance(frame, av.AudioFrame)]
    sample_times = [frame.time + np.arange(frame.samples) / frame.sample_rate for frame in audio]
    return DecodedVideo(
        np.stack([frame.to_ndarray(format="rgb24") for frame in video]),
        np.array([frame.time for frame in video]),
        np.concatenate([[], *(frame.to_ndarray()[0] for frame in audio)]),
        np.concatenate([[], *sample_times]),
    )


def get_flash_time(video):
    return video.times[video.frames[:, -1, -1, 0].argmax()]


def get_beep_time(video):
    return video.sample_times[np.flatnonzero(np.abs(video.samples) > 0.3)[0]]

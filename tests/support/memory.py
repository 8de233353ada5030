"""Peak tensor memory, measured with torch's profiler."""

from itertools import accumulate

from torch.profiler import ProfilerActivity, profile


def measure_peak_bytes(function):
    """Return the peak CPU memory of the tensors that `function()` allocates, temporaries too."""
    with profile(activities=[ProfilerActivity.CPU], profile_memory=True) as profiler:
        function()
    events = profiler.profiler.kineto_results.events()
    memory_events = [event for event in events if event.name() == "[memory]"]
    memory_events.sort(key=lambda event: event.start_ns())
    return max(accumulate(event.nbytes() for event in memory_events))

"""`wanview doctor`: a report on libraries, devices, the ComfyUI installation and its models."""

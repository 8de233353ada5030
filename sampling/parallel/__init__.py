"""Multi-GPU sampling on persistent worker processes. See docs/multi-gpu.md.

    host/      engine -> worker_pool -> rendezvous       runs in ComfyUI's process
    worker/    main -> handlers -> replica               started by launch.py, one per device
    shared     config, protocol, model_spec, parallel_dims

The host is not a member of the process group, so it survives the failure of any worker. It makes
every decision and sends it to all workers, so they always enter the same collectives.
"""

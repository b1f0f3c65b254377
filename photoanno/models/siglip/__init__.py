"""SigLIP 2, the high-accuracy model, on ONNX Runtime."""

import os

# Both libraries report usage to their makers unless they find these when they are first imported.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")

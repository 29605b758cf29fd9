"""Whether a campaign trains where its settings expect: for `doctor`, the log and `status`."""

import sqlite3
from contextlib import suppress

from ls_partial_al._campaign.campaign import SETTINGS_FILE, Campaign
from ls_partial_al._config.settings import Settings
from ls_partial_al._encoders.devices import find_device, gpu_fault, has_fast_bfloat16
from ls_partial_al._encoders.gpu_errors import GpuFailure
from ls_partial_al._errors import UserError, log
from ls_partial_al._runtime.job_errors import DEVICE_NOTICE


def check_device(settings: Settings) -> str:
    """Describes the device in use. Raises if it cannot be had, or is too slow for the preset."""
    device, fault = find_device(settings.training.device), gpu_fault(settings.training.device)
    why = f" The GPU cannot be used: {fault}" if fault else ""
    if device.type == "cpu" and settings.preset != "cpu" and not settings.training.steps:
        mend = "Mend the GPU's driver or PyTorch's build" if fault else "Install PyTorch for CUDA"
        raise UserError(
            f"the preset is {settings.preset}, but no GPU is used: a round would take hours.{why}",
            f'{mend}, or set preset = "cpu" in {SETTINGS_FILE}. Then restart `serve`.',
        )
    described = f"{device}, {'with' if has_fast_bfloat16(device) else 'without'} bfloat16"
    return f"{described}.{why}" if why else described


class DeviceWatch:
    """Keeps the ledger's notice of the worker's device true."""

    def __init__(self, campaign: Campaign) -> None:
        self._campaign = campaign
        self._had_gpu = False
        self._logged: str | None = None

    def look(self) -> None:
        """Checks the device. Raises `GpuFailure` if a GPU that worked no longer does."""
        settings = self._campaign.settings
        fault = gpu_fault(settings.training.device)
        if fault and self._had_gpu:
            raise GpuFailure(fault)
        try:
            self._had_gpu = find_device(settings.training.device).type == "cuda"
            described = check_device(settings)
            notice = f"Device: {described}" if fault else None
        except UserError as error:
            notice = f"Device: {error.cause} {error.remedy}"
            if notice != self._logged:
                log.warning("%s", error)
            self._logged = notice
        # A full disk is for the jobs to report.
        with suppress(sqlite3.Error):
            self._campaign.ledger.notes.set(DEVICE_NOTICE, notice)

"""How many cores this process may keep busy. Importing this holds other libraries to as many."""

import os

import cv2

#: OpenCV counts what the process's affinity and its container's quota (cgroup v1 or v2) allow.
CORES = cv2.getNumberOfCPUs()


def _limit_libraries() -> None:
    """BLAS and OpenMP start a thread for each of the host's cores, whatever the quota."""
    from threadpoolctl import ThreadpoolController

    os.environ["OMP_NUM_THREADS"] = str(CORES)  # for those that load later, such as PyTorch
    for library in ThreadpoolController().lib_controllers:
        library.set_num_threads(min(library.num_threads, CORES))


_is_set_by_user = bool({"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"} & os.environ.keys())
if (os.cpu_count() or 1) > CORES and not _is_set_by_user:
    _limit_libraries()

"""Matrix ICC profiles, and the same colour arithmetic done directly."""

import struct

import numpy as np

#: Linear RGB to XYZ under D50, from the spaces' specifications.
SRGB = np.array(
    [[0.43607, 0.38515, 0.14307], [0.22249, 0.71687, 0.06061], [0.01392, 0.09708, 0.7141]]
)
DISPLAY_P3 = np.array(
    [[0.51512, 0.29198, 0.1571], [0.2412, 0.69225, 0.06657], [-0.00105, 0.04189, 0.78407]]
)
ADOBE_RGB = np.array(
    [[0.60974, 0.20528, 0.14919], [0.31111, 0.62567, 0.06322], [0.01947, 0.06087, 0.74457]]
)


BT_2020 = np.array(
    [[0.67348, 0.16567, 0.12505], [0.27904, 0.67534, 0.04561], [-0.00193, 0.02998, 0.79684]]
)


def srgb_to_linear(values):
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def adobe_to_linear(values):
    return values**2.19921875


def converted(srgb_pixels, matrix, to_linear):
    linear = srgb_to_linear(srgb_pixels / 255) @ (np.linalg.inv(matrix) @ SRGB).T
    levels = np.arange(256)
    return np.rint(np.interp(linear, to_linear(levels / 255), levels)).astype(np.uint8)


def profile(matrix, to_linear, name=""):
    def fixed(values):
        return struct.pack(">3i", *np.rint(np.multiply(values, 65536)).astype(int))

    white = fixed([0.9642, 1, 0.8249])
    curve = np.rint(to_linear(np.linspace(0, 1, 1024)) * 65535).astype(">u2").tobytes()
    tags = {b"wtpt": b"XYZ \0\0\0\0" + white}
    if name:
        text = name.encode().ljust(len(name) // 4 * 4 + 4, b"\0")
        tags[b"desc"] = b"desc" + struct.pack(">II", 0, len(text)) + text + bytes(80)
    for channel, column in zip((b"r", b"g", b"b"), matrix.T, strict=True):
        tags[channel + b"XYZ"] = b"XYZ \0\0\0\0" + fixed(column)
        tags[channel + b"TRC"] = b"curv" + struct.pack(">II", 0, 1024) + curve
    offset, table = 132 + 12 * len(tags), b""
    for tag, body in tags.items():
        table += tag + struct.pack(">II", offset, len(body))
        offset += len(body)
    head = struct.pack(
        ">I4xI12s12x4s28x12s48x", offset, 0x02100000, b"mntrRGB XYZ ", b"acsp", white
    )
    return head + struct.pack(">I", len(tags)) + table + b"".join(tags.values())

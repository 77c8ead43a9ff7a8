"""From bytes that arrive in any pieces to blocks of whole lines in UTF-8."""

import codecs

import numpy as np
from charset_normalizer import from_bytes

from shiftdash.errors import InputError
from shiftdash.tables.faults import quoted, reset
from shiftdash.tables.limits import check_bytes

BLOCK_BYTES = 1 << 21
_LONGEST_LINE = 1 << 23
_SAMPLE_BYTES = 1 << 18
_UNICODE = ["utf_8", "utf_16", "utf_32"]


def count_lines(block: bytes) -> int:
    codes = np.frombuffer(block, np.uint8)
    count = np.count_nonzero(codes == 10)
    if b"\r" in block:
        after_returns = codes.take(np.flatnonzero(codes == 13) + 1, mode="clip")
        count += np.count_nonzero(after_returns != 10)
    return int(count)


def _last_line_end(data: bytes) -> int:
    newline = data.rfind(b"\n")
    return max(newline, data.rfind(b"\r", newline + 1))


class LineCutter:
    def __init__(self, encoding: str | None) -> None:
        self.encoding = encoding
        self._decoder: codecs.IncrementalDecoder | None = None
        self._started = False
        self._held = b""
        self._after_return = False
        self._size = 0

    def feed(self, data: bytes) -> bytes:
        """The lines that `data` completes."""
        self._size += len(data)
        check_bytes(self._size)
        if not self._started and (end := _last_line_end((self._held + data)[:_SAMPLE_BYTES])) > 3:
            data, self._held = self._held + data, b""
            data = self._start(data[: end + end % 2], data)  # whole characters, also in UTF-16
        elif self._decoder:
            data = self._decoder.decode(data).encode(errors="replace")
        if self._after_return and data:
            data, self._after_return = data.removeprefix(b"\n"), False
        end = _last_line_end(data) + 1 if self._started else 0
        if not end:
            self._held += data
            if len(self._held) > _LONGEST_LINE:
                raise InputError("This is not a table: a line runs on for megabytes.")
            return b""
        block, self._held = self._held + data[:end], data[end:]
        self._after_return = block.endswith(b"\r") and not self._held
        return block

    def close(self) -> bytes:
        """The last line, if nothing ended it."""
        rest, self._held = self._held, b""
        if rest and not self._started:
            rest = self._start(rest, rest)
        return rest + b"\n" if rest else b""

    def _start(self, sample: bytes, data: bytes) -> bytes:
        if self.encoding is None:
            match = from_bytes(sample, cp_isolation=_UNICODE, threshold=10).best()
            self.encoding = match.encoding if match else "cp1252"
        try:
            "".encode(self.encoding)  # refuses codecs that are not for text
            if codecs.lookup(self.encoding).name != "utf-8":
                self._decoder = codecs.getincrementaldecoder(self.encoding)("replace")
                data = self._decoder.decode(data).encode(errors="replace")
        except (LookupError, ValueError):
            message = f"The file cannot be read with --encoding {quoted(self.encoding)}."
            raise InputError(message, [reset("encoding")]) from None
        self._started = True
        return data.removeprefix(codecs.BOM_UTF8)

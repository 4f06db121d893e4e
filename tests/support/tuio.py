"""A TUIO client written from the OSC 1.0 and TUIO 1.1 specifications, sharing no code with the sender."""

import socket
import struct

SET_TYPES = {"/tuio/2Dcur": "si" + "f" * 5, "/tuio/2Dblb": "si" + "f" * 11}


class TuioClient:
    def __init__(self):
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.bind(("127.0.0.1", 0))
        self.socket.settimeout(90)
        self.address = f"127.0.0.1:{self.socket.getsockname()[1]}"

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.socket.close()

    def receive(self):
        packet = self.socket.recv(65536)
        assert len(packet) <= 1472, "larger than one Ethernet packet"
        messages = list(_bundle(packet))
        (profile,) = {address for address, _, _ in messages}
        source, alive, *sets, sequence = ((types, values) for _, types, values in messages)
        assert (source[0], source[1][0]) == ("ss", "source")
        assert (alive[0].rstrip("i"), alive[1][0]) == ("s", "alive")
        assert (sequence[0], sequence[1][0]) == ("si", "fseq")
        assert all((types, values[0]) == (SET_TYPES[profile], "set") for types, values in sets)
        objects = {values[1]: values[2:] for _, values in sets}
        return {
            "profile": profile,
            "source": source[1][1],
            "alive": alive[1][1:],
            "set": objects,
            "fseq": sequence[1][1],
        }


def _bundle(packet):
    assert packet[:8] == b"#bundle\0"
    rest = packet[16:]
    while rest:
        end = 4 + int.from_bytes(rest[:4])
        yield _message(rest[4:end])
        rest = rest[end:]


def _message(data):
    address, data = _text(data)
    types, data = _text(data)
    assert types[0] == ","
    values = []
    for kind in types[1:]:
        value, data = _text(data) if kind == "s" else (*struct.unpack(f">{kind}", data[:4]), data[4:])
        values.append(value)
    assert not data
    return address, types[1:], values


def _text(data):
    length = data.index(0)
    return data[:length].decode("ascii"), data[length // 4 * 4 + 4 :]

"""A connection to an MQTT broker that never makes its caller wait, and holds a bounded backlog.

paho queues without limit while a broker is stalled. So one thread drives it, and hands it more only when it has
room: retained values as they are by then, and other messages from a bounded queue.
"""

import logging
import selectors
import socket
import ssl
import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import cast

from paho.mqtt.client import MQTTMessage
from paho.mqtt.enums import MQTTErrorCode
from paho.mqtt.reasoncodes import ReasonCode

from roomtrack.config.sections.mqtt import PASSWORD_VARIABLE, Broker
from roomtrack.errors import RoomtrackError
from roomtrack.outputs.mqtt_client import make_client
from roomtrack.outputs.topics import OFFLINE

log = logging.getLogger(__name__)

BACKLOG = 1000
IN_FLIGHT = 100
KEEPALIVE_S = 10
RETRY_S = (0.5, 1, 2, 5)
CLOSE_S = 0.6
BAD_LOGIN = ("Bad user name or password", "Not authorized")


class MqttLink:
    """`will_topic` says offline if the link dies. `hear` gets what arrives on `subscriptions`, on the link's thread."""

    def __init__(
        self,
        broker: Broker,
        ca_file: str | None,
        will_topic: str,
        subscriptions: Sequence[str],
        hear: Callable[[MQTTMessage], None],
    ) -> None:
        self._broker, self._subscriptions = broker, subscriptions
        self._client = make_client(broker, ca_file)
        self._client.will_set(will_topic, OFFLINE, qos=1, retain=True)
        self._client.max_queued_messages_set(IN_FLIGHT)
        self._client.on_connect = lambda client, data, flags, reason, properties: self._greeted(reason)
        self._client.on_message = lambda client, data, message: hear(message)
        self._client.on_publish = lambda client, data, number, *rest: self._unanswered.discard(number)
        self._wanted: Mapping[str, str] = {}
        self._sent: dict[str, str] = {}
        self._backlog: deque[tuple[str, str]] = deque()
        self._unanswered: set[int] = set()
        self._lost = self._failures = 0
        self._has_connected = False
        self._refusal = self._trouble = ""
        self._closing = threading.Event()
        self._bell, self._bell_push = socket.socketpair()
        self._bell_push.setblocking(False)
        self._thread = threading.Thread(target=self._run, name="mqtt", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def retain(self, values: Mapping[str, str]) -> None:
        """Have the broker hold these, by topic, and clear any others that we gave it."""
        self._wanted = values
        self._ring()

    def send(self, topic: str, payload: str) -> None:
        """Deliver this at least once, unless the backlog is full."""
        if len(self._backlog) < BACKLOG:
            self._backlog.append((topic, payload))
            self._ring()
            return
        if not self._lost:
            log.warning(
                "The MQTT broker at %r is %d events behind, so newer ones are being lost", self._broker, BACKLOG
            )
        self._lost += 1

    def doubt(self, topic: str | None = None) -> None:
        """The broker may not hold what we want at `topic`, or anywhere. Only `hear` may call this."""
        self._sent.update(dict.fromkeys([topic] if topic else self._sent, ""))

    def check(self) -> None:
        """Raise if the settings are wrong. Once they have worked, any trouble is waited out."""
        if self._refusal:
            raise RoomtrackError(self._refusal)

    def close(self) -> None:
        self._closing.set()
        self._ring()
        self._thread.join(CLOSE_S)
        if not self._refusal and (lost := self._lost + len(self._backlog) + len(self._unanswered)):
            log.warning("%d events did not reach the MQTT broker at %r", lost, self._broker)

    def _ring(self) -> None:
        with suppress(OSError):
            self._bell_push.send(b"!")

    def _run(self) -> None:
        with self._bell, self._bell_push:
            while not self._refusal:
                try:
                    self._client.connect(self._broker.host, self._broker.port, KEEPALIVE_S)
                    self._serve()
                except ssl.SSLCertVerificationError as error:
                    self._fail(f"its certificate is not trusted ({error.verify_message}); see mqtt.ca_file", True)
                except OSError as error:
                    self._fail(error.strerror or str(error))
                except Exception as error:  # paho raises many kinds on a garbled packet
                    self._fail(f"its reply makes no sense ({type(error).__name__})")
                if self._closing.wait(RETRY_S[min(self._failures, len(RETRY_S) - 1)]):
                    return
                self._failures += 1

    def _serve(self) -> None:
        client = self._client
        connection = cast(socket.socket, client.socket())
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with selectors.DefaultSelector() as selector:
            selector.register(self._bell, selectors.EVENT_READ)
            selector.register(connection, selectors.EVENT_READ)
            while client.socket():
                closing = self._closing.is_set()
                if client.is_connected() and self._hand_over() and closing:
                    client.disconnect()
                if client.socket():
                    self._exchange(selector, connection)
        if not self._closing.is_set() and not self._trouble:
            self._fail(
                "it closed the connection"
                if self._has_connected
                else "it hung up; check the port, and whether it needs mqtts://"
            )

    def _exchange(self, selector: selectors.BaseSelector, connection: socket.socket) -> None:
        selector.modify(connection, selectors.EVENT_READ | selectors.EVENT_WRITE * self._client.want_write())
        decrypted = isinstance(connection, ssl.SSLSocket) and connection.pending()
        if any(key.fileobj is self._bell for key, _ in selector.select(0 if decrypted else 1)):
            self._bell.recv(4096)
        self._client.loop_read()
        self._client.loop_write()
        self._client.loop_misc()

    def _hand_over(self) -> bool:
        """Give paho what it has room for. True if nothing is left to do."""
        if self._client.want_write():
            return False
        wanted = self._wanted
        for topic in [topic for topic in self._sent if topic not in wanted]:
            self._client.publish(topic, None, retain=True)
            del self._sent[topic]
        for topic, payload in wanted.items():
            if self._sent.get(topic) != payload:
                self._client.publish(topic, payload, retain=True)
                self._sent[topic] = payload
        while self._backlog:
            receipt = self._client.publish(*self._backlog[0], qos=1)
            if receipt.rc is MQTTErrorCode.MQTT_ERR_QUEUE_SIZE:
                break
            self._unanswered.add(receipt.mid)
            self._backlog.popleft()
        return not self._backlog and not self._unanswered

    def _greeted(self, reason: ReasonCode) -> None:
        if str(reason) in BAD_LOGIN:
            self._fail(f"it refused the login; put the user in the URL and the password in {PASSWORD_VARIABLE}", True)
        elif reason.is_failure:
            self._fail(str(reason))
        else:
            if self._trouble:
                log.info("Connected to the MQTT broker at %r", self._broker)
            self._has_connected, self._trouble, self._failures = True, "", 0
            self.doubt()
            self._client.subscribe([(topic, 0) for topic in self._subscriptions])

    def _fail(self, cause: str, our_mistake: bool = False) -> None:
        message = f"cannot use the MQTT broker at {self._broker!r}: {cause}"
        if our_mistake and not self._has_connected:
            self._refusal = message
        elif cause != self._trouble:
            log.warning("%s. Trying again until it answers", message)
        self._trouble = cause

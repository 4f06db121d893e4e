"""--mqtt: the room's state and events, and its announcement to Home Assistant."""

import time

from paho.mqtt.client import MQTTMessage

from roomtrack.config import Config
from roomtrack.config.sections.mqtt import parse_broker
from roomtrack.drivers.frame import Frame
from roomtrack.model import Result, RoomState
from roomtrack.outputs.events import event_json
from roomtrack.outputs.home_assistant import Discovery
from roomtrack.outputs.mqtt_link import MqttLink
from roomtrack.outputs.topics import OFFLINE, ONLINE, Topics, people_json

PEOPLE_EVERY_S = 1.0


class MqttOutput:
    """Needs `config.mqtt.url`. It connects in the background, and waits for a broker that is not there."""

    def __init__(self, config: Config) -> None:
        assert config.mqtt.url
        self._config, self._topics = config, Topics(config)
        self._discovery = Discovery(config) if config.mqtt.discovery else None
        self._room = RoomState()
        self._people, self._people_due_at = "null", 0.0
        self._status = ONLINE
        watched = [self._topics.status, *self._topics.places]
        if self._discovery:
            watched += [self._discovery.topic, self._discovery.birth_topic]
        broker = parse_broker(config.mqtt.url)
        self._link = MqttLink(broker, config.mqtt.ca_file, self._topics.status, watched, self._hear)
        self._publish()
        self._link.start()

    def write(self, frame: Frame, result: Result) -> None:
        self._link.check()
        if result.room is not self._room or (result.people and time.monotonic() >= self._people_due_at):
            self._room, self._people = result.room, people_json(result)
            self._people_due_at = time.monotonic() + PEOPLE_EVERY_S
            self._publish()
        for event in result.events:
            self._link.send(self._topics.event, event_json(event, with_utc=True))

    def reconfigure(self, config: Config) -> None:
        if self._discovery:
            earlier = self._discovery.message
            self._discovery = Discovery(self._config.model_copy(update={"room": config.room}))
            self._publish()
            self._remove_entities(earlier)

    def close(self) -> None:
        self._room = RoomState(None, dict.fromkeys(self._room.zones), self._room.lines)
        self._people, self._status = "null", OFFLINE
        self._publish()
        self._link.close()
        self._link.check()

    def _publish(self) -> None:
        values = {self._discovery.topic: self._discovery.message} if self._discovery else {}
        values |= self._topics.state(self._room)
        self._link.retain(values | {self._topics.people: self._people, self._topics.status: self._status})

    def _hear(self, message: MQTTMessage) -> None:
        """The retain flag marks what the broker held before we connected, perhaps from an earlier run."""
        if message.topic == self._topics.status:
            # The will of a run that lost power can fire after the next run has started.
            if message.payload != self._status.encode() and not message.retain:
                self._link.doubt(message.topic)
        elif self._discovery and message.topic == self._discovery.birth_topic:
            if message.payload == ONLINE.encode():
                self._link.doubt()
        elif message.retain:
            self._link.doubt(message.topic)
            self._remove_entities(bytes(message.payload))

    def _remove_entities(self, earlier_message: str | bytes) -> None:
        if self._discovery and (removal := self._discovery.removal(earlier_message)):
            self._link.send(self._discovery.topic, removal)

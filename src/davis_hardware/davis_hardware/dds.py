"""A place on the robot's DDS network, with readers and writers that skip the SDK's slow Python serialiser."""

import socket
from functools import cached_property
from importlib.metadata import version
from typing import Any
from weakref import WeakValueDictionary
from xml.sax.saxutils import quoteattr

from cyclonedds._clayer import ddspy_take, ddspy_write  # the version is pinned
from cyclonedds.core import DDSException, InstanceState, Policy, Qos, ReadCondition, SampleState, ViewState, WaitSet
from cyclonedds.domain import Domain, DomainParticipant
from cyclonedds.pub import DataWriter
from cyclonedds.sub import DataReader
from cyclonedds.topic import Topic

from davis_core.errors import DavisError

SAFE_CYCLONEDDS = "0.10.2"  # the robot's own version; 11.0.1 crashes every 0.10.2 peer on rt/lowstate
MAX_DOMAIN = 232  # higher domains have no UDP ports

# The SDK's configuration, without its tracing, which would leave a log file behind.
_CONFIG = """<CycloneDDS><Domain Id="any"><General>
<Interfaces><NetworkInterface name={interface}/></Interfaces><AllowMulticast>{multicast}</AllowMulticast></General>
{discovery}</Domain></CycloneDDS>"""
# Loopback has no multicast, so participants find each other at well-known ports, as the SDK's do there.
_LOOPBACK = """
<Discovery><ParticipantIndex>auto</ParticipantIndex><Peers><Peer address="127.0.0.1"/></Peers></Discovery>"""

_domains: WeakValueDictionary[tuple[str, int], Domain] = WeakValueDictionary()  # Cyclone allows a process one of each


def require_safe_version(installed: str) -> None:
    """Refuse a binding that could bring down the robot's own services."""
    if installed != SAFE_CYCLONEDDS:
        raise DavisError(
            f"cyclonedds {installed} is unsafe on the robot's network, where another version can crash its services: "
            f"pip install cyclonedds=={SAFE_CYCLONEDDS}"
        )


def _join(interface: str, domain: int) -> Domain:
    require_safe_version(version("cyclonedds"))
    interfaces = [name for _, name in socket.if_nameindex()]
    if interface not in interfaces:
        raise DavisError(f"there is no network interface {interface!r}; this computer has {', '.join(interfaces)}")
    if not 0 <= domain <= MAX_DOMAIN:
        raise DavisError(f"DDS domain {domain} is not between 0 and {MAX_DOMAIN}")
    multicast, discovery = ("false", _LOOPBACK) if interface == "lo" else ("default", "")
    config = _CONFIG.format(interface=quoteattr(interface), multicast=multicast, discovery=discovery)
    try:
        return _domains.get((interface, domain)) or _domains.setdefault((interface, domain), Domain(domain, config))
    except DDSException as error:
        raise DavisError(
            f"cannot join DDS domain {domain} on {interface} ({error}). Check that the interface is up and has an "
            "address. If ROS runs on rmw_cyclonedds_cpp, give it another ROS_DOMAIN_ID or use rmw_fastrtps_cpp"
        ) from None


class Reader:
    """Takes serialised samples without blocking; older ones are dropped inside the C library."""

    def __init__(self, participant: DomainParticipant, reader: DataReader) -> None:
        self._participant, self._reader = participant, reader

    def take(self) -> bytes | None:
        """Return the oldest sample kept, which is the newest one when only one is kept."""
        while samples := ddspy_take(self._reader._ref, 1):
            if isinstance(samples, int):
                raise DDSException(samples, f"while taking from {self._reader.topic.name}")
            data: bytes
            data, about = samples[0]
            if about.valid_data:  # an invalid one only says that a writer left
                return data
        return None

    def wait(self, seconds: float) -> bool:
        """Block until there is something to take, and tell whether that happened in time."""
        return bool(self._arrivals.wait(round(seconds * 1e9)))

    def close(self) -> None:
        """Stop receiving."""
        self._reader.__del__()

    @cached_property
    def _arrivals(self) -> WaitSet:
        arrivals = WaitSet(self._participant)
        arrivals.attach(ReadCondition(self._reader, SampleState.Any | ViewState.Any | InstanceState.Any))
        return arrivals


class Writer:
    """Sends serialised samples."""

    def __init__(self, writer: DataWriter) -> None:
        self._writer = writer

    def write(self, data: bytes) -> None:
        """Send one sample."""
        if (code := ddspy_write(self._writer._ref, data + bytes(-len(data) % 4))) < 0:  # whole words
            raise DDSException(code, f"while writing to {self._writer.topic.name}")


class Bus:
    """One participant in a DDS domain, on one named network interface. It never hears its own writers."""

    def __init__(self, interface: str, domain: int) -> None:
        self.address = f"interface {interface}, DDS domain {domain}"
        self._domain: Domain | None = _join(interface, domain)
        self._participant = DomainParticipant(domain)
        self._topics: dict[str, Topic] = {}

    def reader(self, topic: str, message_type: Any, keep: int = 1) -> Reader:
        """Subscribe to a topic of one of the SDK's types."""
        qos = Qos(Policy.History.KeepLast(keep), Policy.IgnoreLocal.Participant)
        return Reader(self._participant, DataReader(self._participant, self._topic(topic, message_type), qos))

    def writer(self, topic: str, message_type: Any) -> Writer:
        """Advertise a topic of one of the SDK's types."""
        return Writer(DataWriter(self._participant, self._topic(topic, message_type)))

    def close(self) -> None:
        """Leave the domain, with every reader and writer."""
        self._participant.__del__()  # the binding has no other way to delete an entity that is still referred to
        self._domain = None

    def _topic(self, name: str, message_type: Any) -> Topic:
        if name not in self._topics:
            self._topics[name] = Topic(self._participant, name, message_type)
        return self._topics[name]

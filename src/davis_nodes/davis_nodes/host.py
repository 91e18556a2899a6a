"""A host runs several nodes in one process, on one thread and one clock; `Node` is what each of them extends."""

import functools
import itertools
import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any, Generic, TypeVar

import rclpy
import rclpy.node
from rclpy.qos import DurabilityPolicy
from rclpy.subscription import Subscription

from davis_core.clock import Clock, SteppedClock
from davis_core.events import Findings
from davis_core.messages import Report
from davis_core.safety import HEARTBEAT
from davis_nodes import priority, topics
from davis_nodes.alarm import alarm
from davis_nodes.executor import Executor, Timer
from davis_nodes.settings import Settings
from davis_nodes.topics import Topic

T = TypeVar("T")
N = TypeVar("N", bound="Node")


class Host:
    """The nodes of one process. With a `SteppedClock`, time moves only through `step`."""

    def __init__(self, settings: Settings, clock: Clock = time.monotonic, ros_domain: int | None = None) -> None:
        """Join the ROS domain, by default the environment's."""
        self.settings, self.clock = settings, clock
        self.epoch = 0 if isinstance(clock, SteppedClock) else time.time_ns() - round(clock() * 1e9)
        self._older_threads, self.dds_threads = priority.threads(os.getpid()), set[int]()
        self.sending_priority = 0  # under SCHED_FIFO, for as long as a message is being sent; 0 changes nothing
        self.context = rclpy.Context()
        ros_arguments = itertools.dropwhile("--ros-args".__ne__, sys.argv)  # rcl would take name:=value for a remapping
        self.context.init([*ros_arguments, "--ros-args", "--disable-external-lib-logs"], domain_id=ros_domain)
        self.executor = Executor(self.context)
        self.nodes: list[Node] = []
        self.exit_code: int | None = None
        self.ending = False  # the run has been asked to end
        self.interrupts = 0  # presses of Ctrl-C
        self.deliveries = 0
        self._closed = False
        self.sources: set[Topic[Any]] = set()  # direct topics that are published here
        self.listeners: dict[Topic[Any], list[Callable[[Any], object]]] = defaultdict(list)

    def add(self, kind: Callable[["Host"], N]) -> N:
        """Build a node and have it served."""
        node = kind(self)
        self.nodes.append(node)
        self.executor.add_node(node, node.periodic)
        return node

    def note_dds_threads(self) -> None:
        """Find the threads that DDS starts with a process' first node, before that node starts any of its own."""
        if not self.nodes:
            self.dds_threads = priority.threads(os.getpid()) - self._older_threads

    def hasten_dds(self, level: int) -> None:
        """Have an ordinary process receive and send in real time.

        In shared memory, a receiver and all who send to it take one lock, which passes no priority on. A thread that
        lost its core while holding it would keep the bridge waiting until that thread's next turn.
        """
        if self.dds_threads and priority.run_in_real_time(self.dds_threads, level):
            self.sending_priority = level

    def finish(self, exit_code: int = 0) -> None:
        """Leave `spin`, and so end the process."""
        self.exit_code = exit_code

    def spin(self) -> int:
        """Serve the nodes in real time until `finish`, and return its code."""
        shortest = min((timer.period for node in self.nodes for timer in node.periodic), default=HEARTBEAT)
        with alarm(self.executor, shortest):
            while self.exit_code is None:
                self.executor.spin_once(timeout_sec=HEARTBEAT)
        return self.exit_code

    def settle(self) -> None:
        """Deliver the messages that are waiting, and those that they cause."""
        idle = 0
        while idle < 3:  # a turn of the executor may serve an event that is not a message
            before = self.deliveries
            self.executor.spin_once(timeout_sec=0)
            idle = idle + 1 if self.deliveries == before else 0

    def step(self, seconds: float) -> None:
        """Advance a stepped clock, delivering messages after each timer."""
        assert isinstance(self.clock, SteppedClock)
        self.settle()
        self.clock.advance(seconds, self.settle)

    def close_nodes(self) -> None:
        """Close the nodes, newest first, unless that has been done."""
        if not self._closed:
            self._closed = True
            for node in reversed(self.nodes):
                node.close()

    def close(self) -> None:
        """Close the nodes and leave the domain."""
        self.close_nodes()
        self.executor.shutdown()
        for node in self.nodes:
            node.destroy_node()
        self.context.try_shutdown()

    def __enter__(self) -> "Host":
        """Return the host."""
        return self

    def __exit__(self, *_: object) -> None:
        """Close it."""
        self.close()


class Output(Generic[T]):
    """A publisher of values; call it with one."""

    def __init__(self, node: "Node", topic: Topic[T]) -> None:
        """Advertise the topic."""
        self._host = node.host
        self._pack = topic.codec.dump if topic.codec else topic.pack
        self._publisher = node.create_publisher(topic.type, topic.name, topic.qos).handle  # one thread needs no lock
        self._local = node.host.listeners[topic] if topic.direct else []
        self._latched = topic.qos.durability == DurabilityPolicy.TRANSIENT_LOCAL

    @property
    def heard(self) -> bool:
        """Whether anyone subscribes through DDS, so that a message is worth building."""
        return bool(self._publisher.get_subscription_count())

    def __call__(self, value: T) -> None:
        """Hand the value to this process' subscribers, who must not change it, and then to everyone else."""
        for callback in self._local:
            callback(value)
        if self._latched or self.heard:
            message = self._pack(value)
            send = self._publisher.publish_raw if isinstance(message, bytes) else self._publisher.publish
            if level := self._host.sending_priority:
                priority.call_in_real_time(level, send, message)
            else:
                send(message)


class Node(rclpy.node.Node):
    """An rclpy node that speaks in the core's values. A subclass' constructor takes only the host."""

    def __init__(self, host: Host, name: str) -> None:
        """Create the node `/davis/NAME`."""
        super().__init__(name, namespace="davis", context=host.context, start_parameter_services=False)
        host.note_dds_threads()
        self.host, self.settings, self.now = host, host.settings, host.clock
        self.periodic: list[Timer] = []
        self._inputs: dict[Topic[Any], tuple[Subscription, list[Callable[[Any], object]]]] = {}
        self._findings: Findings = {}
        self._reports: Output[Report] | None = None

    def stamp(self) -> int:
        """Return nanoseconds since 1970 that, unlike the wall clock, never jump."""
        return self.host.epoch + round(self.now() * 1e9)

    def output(self, topic: Topic[T]) -> Output[T]:
        """Advertise a topic."""
        if topic.direct:
            self.host.sources.add(topic)
            for node in (*self.host.nodes, self):
                if topic in node._inputs:
                    node.destroy_subscription(node._inputs.pop(topic)[0])
        return Output(self, topic)

    def listen(self, topic: Topic[T], callback: Callable[[T], object]) -> None:
        """Call back with each value of a topic. A node's listeners share one subscription, and each value."""
        self.host.listeners[topic].append(callback)
        if topic in self._inputs:
            self._inputs[topic][1].append(callback)
        elif topic not in self.host.sources:
            unpack, callbacks = topic.codec.load if topic.codec else topic.unpack, [callback]

            def deliver(message: Any) -> None:
                self.host.deliveries += 1
                value = unpack(message)
                for listener in callbacks:
                    listener(value)

            raw = topic.codec is not None
            self._inputs[topic] = (
                self.create_subscription(topic.type, topic.name, deliver, topic.qos, raw=raw),
                callbacks,
            )

    def every(self, period: float, callback: Callable[[], None]) -> Callable[[], None]:
        """Call back once a period, in seconds of the host's clock. Return a function that starts the period anew."""
        if isinstance(self.now, SteppedClock):
            restart = functools.partial(self.now.every, period, callback)
            restart()
            return restart
        self.periodic.append(timer := Timer(period, callback, self.host.executor.origin))
        self.host.executor.wake()
        return timer.restart

    def report(self, findings: Findings) -> None:
        """Tell the watchdog every event that holds for this node now; cheap when they are the same as before.

        The first call, made in the constructor, starts the heartbeat by which the watchdog knows that the node lives.
        """
        changed = findings.keys() != self._findings.keys()
        self._findings = dict(findings)
        if self._reports is None:
            self._reports = self.output(topics.REPORT)
            self.every(HEARTBEAT, self._send_report)
        if changed:
            self._send_report()

    def _send_report(self) -> None:
        assert self._reports is not None
        self._reports(Report(self.get_name(), self._findings))

    def close(self) -> None:
        """Release what the node holds. It is called once, while the node can still publish."""

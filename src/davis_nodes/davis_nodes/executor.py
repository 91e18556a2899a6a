"""A small executor, which keeps its wait set and calls plain functions.

rclpy's own builds a wait set, a timer and a coroutine for every message, which takes longer than the graph's work.
This one uses only the calls of rclpy's binding that Humble and Jazzy share. It serves subscriptions, services,
clients and `Timer`s, and not rclpy's timers, guard conditions or QoS events.
"""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from operator import attrgetter
from typing import Any

from rclpy.context import Context
from rclpy.impl.implementation_singleton import rclpy_implementation as binding
from rclpy.node import Node
from rclpy.subscription import Subscription

_DUE = attrgetter("due")


class Timer:
    """Falls due once a period of monotonic time. Turns that it has missed are dropped, and its phase is kept."""

    def __init__(self, period: float, callback: Callable[[], None], origin: float) -> None:
        """Count periods from `origin`. Timers that share one fall due together, and so wake the process once."""
        self.period, self._callback, self.due = period, callback, origin
        self._skip_past(time.monotonic())

    def restart(self) -> None:
        """Begin the period anew."""
        self.due = time.monotonic() + self.period

    def fire(self, now: float) -> None:
        """Call back for a turn that is due."""
        self._skip_past(now)
        self._callback()

    def _skip_past(self, now: float) -> None:
        self.due += self.period * (1 + (now - self.due) // self.period)


class Executor:
    """Serves nodes on the one thread that calls it."""

    def __init__(self, context: Context) -> None:
        self._context, self.origin = context, time.monotonic()
        self._timers: dict[Node, list[Timer]] = {}  # of each node that is served
        self._all_timers: list[Timer] = []
        self.deadline = math.inf  # s on the monotonic clock, by which the present wait is to end
        self._interruption = binding.GuardCondition(context.handle)
        self._additions: list[Callable[[], int]] = []  # each puts one thing into the wait set
        self._inputs: dict[str, dict[int, Callable[[], None]]] = {}  # what serves each, by its kind and its address
        self._polled: set[Subscription] = set()
        self._wait_set: Any = None
        self._changed = True

    def add_node(self, node: Node, timers: list[Timer] | None = None) -> None:
        """Serve a node and its list of timers, which may grow."""
        if node not in self._timers:
            self._timers[node] = [] if timers is None else timers
            node.executor = self  # type: ignore[assignment]  # it calls this method again
            self.wake()

    def remove_node(self, node: Node) -> None:
        """Stop serving a node."""
        del self._timers[node]
        self.wake()

    def poller(self, subscription: Subscription) -> Callable[[], None]:
        """Stop waking for a subscription, and return a function that delivers a message of it if one is waiting."""
        self._polled.add(subscription)
        self.wake()
        return partial(_deliver, subscription)

    def wake(self) -> None:
        """Note that a node has gained or lost something to serve. rclpy calls this."""
        self._changed = True

    def interrupt(self) -> None:
        """End the present wait, or else the next. Any thread may call this."""
        self._interruption.trigger_guard_condition()

    def spin_once(self, timeout_sec: float) -> None:
        """Wait for something to do, then take one message from each input that has one, and fire the timers.

        Messages come first, so that a timer never blames a sender for what is only waiting to be read.
        """
        if self._changed:
            self._gather()
        wait_set = self._wait_set
        wait_set.clear_entities()
        for add in self._additions:
            add()
        now = time.monotonic()
        self.deadline = min(now + timeout_sec, min(map(_DUE, self._all_timers), default=math.inf))
        wait_set.wait(math.ceil(max(self.deadline - now, 0.0) * 1e9))
        self.deadline = math.inf
        for kind, inputs in self._inputs.items():
            for address in wait_set.get_ready_entities(kind):
                inputs[address]()
                if self._changed:  # an input may have been destroyed
                    return
        now = time.monotonic()
        for timer in self._all_timers:
            if timer.due <= now:
                timer.fire(now)

    def shutdown(self) -> None:
        """Let go of everything, so that the nodes can be destroyed."""
        self._timers, self._all_timers, self._additions, self._inputs, self._wait_set = {}, [], [], {}, None
        self.wake()

    def _gather(self) -> None:
        subscriptions = [one for node in self._timers for one in node.subscriptions if one not in self._polled]
        services = [service for node in self._timers for service in node.services]
        clients = [client for node in self._timers for client in node.clients]
        wait_set = binding.WaitSet(len(subscriptions), 1, 0, len(clients), len(services), 0, self._context.handle)
        kinds: list[tuple[str, list[Any], Callable[[Any], None]]] = [
            ("subscription", subscriptions, _deliver),
            ("service", services, _answer),
            ("client", clients, _resolve),
        ]
        self._additions = [partial(wait_set.add_guard_condition, self._interruption)]
        self._inputs = {}
        for kind, entities, serve in kinds:
            for entity in entities:
                self._additions.append(partial(getattr(wait_set, f"add_{kind}"), entity.handle))
                self._inputs.setdefault(kind, {})[entity.handle.pointer] = partial(serve, entity)
        self._all_timers = [timer for timers in self._timers.values() for timer in timers]
        self._wait_set, self._changed = wait_set, False


def _deliver(subscription: Subscription) -> None:
    if taken := subscription.handle.take_message(subscription.msg_type, subscription.raw):
        subscription.callback(taken[0])


def _answer(service: Any) -> None:
    request, header = service.handle.service_take_request(service.srv_type.Request)
    if header is not None:
        service.send_response(service.callback(request, service.srv_type.Response()), header)


def _resolve(client: Any) -> None:
    header, response = client.handle.take_response(client.srv_type.Response)
    if header is not None:
        with suppress(KeyError):  # the caller has given up
            client.get_pending_request(header.request_id.sequence_number).set_result(response)

"""The executor on real DDS. A timer is made due by hand, so that no result depends on the machine's speed."""

import pytest
from std_msgs.msg import String
from std_srvs.srv import Trigger

from davis_nodes.executor import Timer
from davis_nodes.host import Host, Node
from davis_nodes.isolation import free_domains
from davis_nodes.settings import Settings
from davis_nodes.topics import EVERY, Topic

HOUR = 3600.0
FIRST, SECOND = (Topic(name, String, EVERY) for name in ("/first", "/second"))


@pytest.fixture
def node():
    with free_domains(), Host(Settings()) as host:
        yield host.add(lambda host: Node(host, "test"))


def test_a_late_timer_fires_once_and_keeps_its_phase():
    calls = []
    timer = Timer(HOUR, lambda: calls.append(1), origin=0.0)
    due = timer.due
    timer.fire(due + 2.5 * HOUR)
    assert (calls, timer.due) == ([1], due + 3 * HOUR)


def test_a_node_without_inputs_is_woken_by_its_timer(node):
    node.every(0.001, node.host.finish)
    assert node.host.spin() == 0


def test_waiting_messages_come_before_timers_and_may_postpone_them(node):
    served = []
    node.every(HOUR, lambda: served.append("timer"))
    postpone = node.every(HOUR, lambda: served.append("postponed"))
    node.listen(FIRST, lambda _: (served.append("message"), postpone()))
    node.output(FIRST)(String())
    for timer in node.periodic:
        timer.due -= HOUR
    node.host.settle()
    assert served == ["message", "timer"]


def test_a_callback_may_replace_a_subscription_that_has_a_message_waiting(node):
    heard = []

    def replace(_):
        node.destroy_subscription(old)
        node.listen(SECOND, lambda message: heard.append(message.data))

    node.listen(FIRST, replace)
    old = node.create_subscription(String, SECOND.name, heard.append, SECOND.qos)
    first, second = node.output(FIRST), node.output(SECOND)
    second(String(data="before"))
    first(String())
    node.host.settle()
    second(String(data="after"))
    node.host.settle()
    assert heard == ["after"]


def test_a_service_answers_the_callers_that_still_wait(node):
    node.create_service(Trigger, "ask", lambda *_: Trigger.Response(message="answer"))
    client = node.create_client(Trigger, "ask")
    abandoned, awaited = (client.call_async(Trigger.Request()) for _ in range(2))
    client.remove_pending_request(abandoned)
    node.host.settle()
    assert (abandoned.done(), awaited.result().message) == (False, "answer")

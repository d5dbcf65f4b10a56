"""A LangGraph agent records an assumption, a mail undercuts it, and its next run changes course.

The company and its mail are invented. It needs langchain, langchain-openai, OPENAI_API_KEY and MODEL,
and takes OPENAI_BASE_URL for another server.
"""

import os

from langchain.agents import create_agent
from langchain_openai import ChatOpenAI

from mindful_harness import Mind, MindError

MAIL = "From 1 February your Paybridge fee rises to 2.9%."
TASK = "Take this week's payments by the cheapest way. Check the Mind first, and record what you rely on."


def run(mind: Mind) -> str:
    def pay_with_paybridge() -> str:
        """Take the payments through Paybridge. This relies on the entry with the key "fee"."""
        try:
            with mind.relying_on("fee"):
                return "Paid through Paybridge."
        except MindError as error:
            return f"Stopped: {error}"

    graph = create_agent(ChatOpenAI(model=os.environ["MODEL"]), tools=[*mind.tools(), pay_with_paybridge])
    return str(graph.invoke({"messages": [{"role": "user", "content": TASK}]})["messages"][-1].content)


if __name__ == "__main__":
    with Mind() as mind:
        mind.open_to_agents("mail")
        print("First run:", run(mind))
        mind.ingest(MAIL, source="mail", author="billing@paybridge.example")
        print("Second run:", run(mind))

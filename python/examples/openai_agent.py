"""An OpenAI Agents SDK agent records an assumption, a mail undercuts it, and its next run changes course.

The company and its mail are invented. It needs openai-agents, OPENAI_API_KEY and MODEL,
and takes OPENAI_BASE_URL for another server.
"""

import os

from agents import Agent, Runner, function_tool, set_default_openai_api, set_tracing_disabled

from mindful_harness import Mind, MindError

MAIL = "From 1 February your Paybridge fee rises to 2.9%."
TASK = "Take this week's payments by the cheapest way. Check the Mind first, and record what you rely on."

set_default_openai_api("chat_completions")  # which other servers have too
set_tracing_disabled(True)  # a trace would carry quotes from the mail


def run(mind: Mind) -> str:
    def pay_with_paybridge() -> str:
        """Take the payments through Paybridge. This relies on the entry with the key "fee"."""
        try:
            with mind.relying_on("fee"):
                return "Paid through Paybridge."
        except MindError as error:
            return f"Stopped: {error}"

    tools = [*mind.tools(), pay_with_paybridge]
    agent = Agent(name="Treasurer", model=os.environ["MODEL"], tools=[function_tool(tool) for tool in tools])
    return str(Runner.run_sync(agent, TASK).final_output)


if __name__ == "__main__":
    with Mind() as mind:
        mind.open_to_agents("mail")
        print("First run:", run(mind))
        mind.ingest(MAIL, source="mail", author="billing@paybridge.example")
        print("Second run:", run(mind))

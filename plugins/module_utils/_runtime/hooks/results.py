"""What a tool call came to, in Claude Code's shape. agy shows that to no hook, so it is read from the transcript."""

from __future__ import annotations

from ..rules.names import WRITING_TOOLS
from ..rules.syntax import Script, TooDeepError
from .steps import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..rules.calls import Call
    from .steps import Step

_EXITS = ("The command exited with code ", "The command failed with exit code: ", "The command completed successfully")
# To Claude Code, status 1 from one of these is an answer and no failure.
_ANSWERING = ("grep", "rg", "diff", "find", "test", "[")
_ECHOED = {
    "file_path": "filePath",
    "content": "content",
    "old_string": "oldString",
    "new_string": "newString",
    "replace_all": "replaceAll",
}


class Result:
    """Without a step, it holds only what the call's input tells."""

    def __init__(self, call: Call, step: Step | None, error: str = "") -> None:
        self._call, step = call, step or {}
        self.text = text_of(step)
        for header in ("Created At: ", "Completed At: "):
            self.text = self.text.partition("\n")[2] if self.text.startswith(header) else self.text
        self._stderr = ""
        self.error = error or text_of(step, "error")
        if step.get("status") == "ERROR":
            self.error = self.error or self.text.strip() or "The tool failed."
        if step.get("status") == "RUNNING":
            self.text = ""
        elif call.tool == "Bash":
            self._read_command()

    def response(self) -> Any:
        """The `tool_response` of a call that worked."""
        call, text = self._call, self.text
        if call.mcp:
            return [{"type": "text", "text": text.strip()}] if text.strip() else []
        if call.tool == "Bash":
            return {"stdout": text, "stderr": self._stderr, "interrupted": False, "isImage": False}
        if call.tool == "Read":
            return {"type": "text", "file": {"filePath": call.input["file_path"], **_lines_read(text)}}
        if call.tool in WRITING_TOOLS:
            echoed = {key: call.input[field] for field, key in _ECHOED.items() if field in call.input}
            # Whether the file was there before is no longer known.
            return {**({"type": "create"} if call.tool == "Write" else {}), **echoed, "userModified": False}
        if call.tool == "Agent":
            return {"status": "async_launched", **call.input}
        if call.tool == "WebSearch":
            return {"query": call.input.get("query", ""), "results": [text] if text else []}
        return {"result": text, **({"url": call.input.get("url", "")} if call.tool == "WebFetch" else {})}

    def _read_command(self) -> None:
        sentence, _, rest = self.text.lstrip().partition("\n")
        if not sentence.startswith(_EXITS):
            return
        label, _, output = rest.partition("\n")
        # Some versions indent their own lines, and with them the first of the output.
        indent = label[: len(label) - len(label.lstrip())]
        if label.strip() == "Stdout:":
            output, _, stderr = f"\n{output}".partition(f"\n{indent}Stderr:\n")
            output, self._stderr = output[1:], stderr.removeprefix(indent).rstrip()
        self.text = (output if label.strip() in ("Output:", "Stdout:") else rest).removeprefix(indent).rstrip()
        status = sentence.rstrip(".\r").rpartition(" ")[2]
        if status.lstrip("-").isdigit() and status != "0" and not (status == "1" and self._answers()):
            self.error = "\n".join(filter(None, (f"Exit code {status}", self._stderr, self.text)))

    def _answers(self) -> bool:
        try:
            commands = [it.words for it in Script(str(self._call.input.get("command", ""))).commands if it.words]
        except TooDeepError:
            return False
        return bool(commands) and commands[-1][0].text in _ANSWERING


def _lines_read(text: str) -> dict[str, Any]:
    """agy puts a number before each line, and a few facts above them. Text in another form is given as it is."""
    parts = [line.partition(": ") if ": " in line else line.partition(":") for line in text.split("\n")]
    numbered = [(int(label), rest) for label, _, rest in parts if label.isdecimal() and len(label) < 10]
    total = next((rest for label, _, rest in parts if label == "Total Lines" and rest.isdecimal()), "")
    if not (numbered and (total or "Showing lines " in text)):
        numbered = list(enumerate(text.split("\n"), 1)) if text else []
    return {
        "content": "\n".join(line for _number, line in numbered),
        "numLines": len(numbered),
        "startLine": numbered[0][0] if numbered else 1,
        "totalLines": int(total[:9] or len(numbered)),
    }

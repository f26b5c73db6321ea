const PHRASES = new Set(
  [
    "/stop, stop, esc, abort, exit, interrupt, halt, please stop, stop please, do not do that, stop doing anything",
    "stop run, stop current run, stop action, stop current action, stop agent, stop the agent",
    "stop openclaw, openclaw stop, stop chela, chela stop",
    "arrête, arrete, stopp, anhalten, aufhören, detente, detén, deten, pare",
    "стоп, остановись, останови, прекрати, 停止, 停下来, 暂停, やめて, 止めて, रुको, توقف",
  ].flatMap((line) => line.split(", ")),
);

const LONGEST_MESSAGE = 200;

/** Whether the whole of a message asks the agent to stop, as `/stop` or in plain words. */
export const asksToStop = (text: string): boolean =>
  text.length <= LONGEST_MESSAGE &&
  PHRASES.has(
    text
      .toLowerCase()
      .replace(/[\s.,;:!?…。，；：！？'"’”)\]}]+$/u, "")
      .replace(/\s+/g, " ")
      .trim(),
  );

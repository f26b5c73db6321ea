import { useEffect, useState } from "preact/hooks";
import type { SessionRow } from "../../../../../domain/sessions/rows.js";

const TYPING_PAUSE_MS = 150;
const RUN_POLL_MS = 2000;

/** What was typed, once the typing pauses. */
export const useSettled = (text: string): string => {
  const [settled, settle] = useState(text);
  useEffect(() => {
    const timer = setTimeout(settle, TYPING_PAUSE_MS, text);
    return () => clearTimeout(timer);
  }, [text]);
  return settled.trim();
};

/** A turn's last `sessions.changed` comes before its end, so rows that are running are read again. */
export const useRunEnds = (rows: ReadonlyArray<SessionRow | null | undefined>, reload: () => void): void => {
  const isRunning = rows.some((row) => row?.hasActiveRun);
  useEffect(() => {
    const timer = isRunning ? setInterval(() => document.hidden || reload(), RUN_POLL_MS) : undefined;
    return () => clearInterval(timer);
  }, [isRunning]);
};

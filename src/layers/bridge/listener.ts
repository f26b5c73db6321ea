import { about } from "../../domain/diagnostics/diagnostic.js";
import type { Owner } from "../../domain/plugins/owner.js";
import type { Reporter } from "../../services/host/reporter.js";
import { isThenable } from "./plugin-call.js";

/** Calls a plugin's listener, and logs its fault. If the listener is async, it gives a promise that never rejects. */
export const tell = (
  { incident }: Reporter["Type"],
  subject: Pick<Owner, "id" | "source" | "launch" | "explain">,
  label: string,
  listener: () => unknown,
): Promise<unknown> | undefined => {
  const failed = (thrown: unknown): undefined => {
    const { message, location, stack } = subject.explain(thrown);
    const problem = { message: `It failed: ${message}`, fix: "Mend the plugin.", location };
    incident(about(subject, "error", { code: "hook_failed", ...problem }, label), stack);
  };
  try {
    const answer = subject.launch(listener);
    return isThenable(answer) ? Promise.resolve(answer).catch(failed) : undefined;
  } catch (thrown) {
    return failed(thrown);
  }
};

import { useEffect, useRef, useState } from "preact/hooks";
import { getIn, textAt } from "../../../../../domain/data.js";
import { OWN_FOLDER } from "../../../../../domain/ui/settings.js";
import type { Tab } from "../../../../../domain/ui/tabs.js";
import { ACCESS, type Credentials } from "../../gateway/connection.js";
import { useGateway } from "../../gateway/hooks.js";

const PATIENCE_MS = 15_000;
const RETRY_MS = 15_000;

/** Only an answer over HTTP can set a cookie that no script may read. */
const askGrants = async ({ secret }: Credentials, method: "POST" | "DELETE", body?: object): Promise<unknown> => {
  // A header holds bytes, and the gateway reads them as UTF-8.
  const bytes = String.fromCharCode(...new TextEncoder().encode(secret));
  const response = await fetch(`.${OWN_FOLDER}grants`, {
    method,
    headers: { authorization: `Bearer ${bytes}` },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  const answer: unknown = await response.json().catch(() => undefined);
  if (response.ok) return answer;
  const why = textAt(answer, "error", "message") ?? `HTTP ${response.status}`;
  throw new Error(`The gateway did not open this tab: ${why}`);
};

/** Hands the gateway's `answer` on to a sandbox like a tab's own, and tells whether that then gets into `path`. */
const probe = (answer: unknown, path?: string): Promise<boolean> => {
  const frame = Object.assign(document.createElement("iframe"), { hidden: true });
  const over = new AbortController();
  return new Promise<boolean>((resolve, reject) => {
    const fail = (): void => reject(new Error("The check of this browser's cookies got no answer."));
    const hear = ({ source, data }: MessageEvent): unknown =>
      source === frame.contentWindow && (data === null ? fail() : resolve(data === true));
    addEventListener("message", hear, { signal: over.signal });
    setTimeout(fail, PATIENCE_MS);
    frame.setAttribute("sandbox", "allow-scripts");
    frame.src = `.${OWN_FOLDER}probe#${getIn(answer, ["ticket"])}${path ? new URL(path, location.href).pathname : ""}`;
    document.body.append(frame);
  }).finally(() => {
    over.abort();
    frame.remove();
  });
};

/** If this fails, they run out in a few minutes. */
export const dropGrants = (credentials: Credentials): void =>
  void askGrants(credentials, "DELETE")
    .then(probe)
    .catch(() => {});

type Grant = { readonly state: "asking" | "held" | "blocked" } | { readonly state: "failed"; readonly error: unknown };

/**
 * Keeps a tab's grant fresh while the tab is shown. One that has run out, as in a machine's sleep, is not `held` again
 * until it is renewed and probed. The second value tries again at once.
 */
export const useGrant = ({ pluginId, id, path }: Tab): readonly [Grant, () => void] => {
  const { credentials, serial } = useGateway();
  const [grant, setGrant] = useState<Grant>({ state: "asking" });
  const heldUntil = useRef(0);
  const retry = useRef((): void => {});

  // A gateway that has restarted knows none of its old grants, so a new link renews too.
  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let isBusy = false;
    const hasLapsed = (): boolean => Date.now() >= heldUntil.current;

    /** Gives the time until the next renewal, if there is to be one. */
    const obtain = async (): Promise<number | undefined> => {
      const began = Date.now();
      if (hasLapsed()) setGrant((last) => (last.state === "held" ? { state: "asking" } : last));
      const answer = await askGrants(credentials, "POST", { pluginId, id, scopes: ACCESS[credentials.access] });
      const isSent = await probe(answer, path);
      if (!signal.aborted) setGrant({ state: isSent ? "held" : "blocked" });
      if (!isSent) return undefined;
      const lifeMs = Number(getIn(answer, ["expiresInMs"]));
      heldUntil.current = began + lifeMs;
      // The machine may have slept since this began.
      return Math.max(1, began + lifeMs / 2 - Date.now());
    };
    const renew = async (): Promise<void> => {
      if (isBusy) return;
      isBusy = true;
      clearTimeout(timer);
      const pause = await obtain().catch((error) => {
        if (hasLapsed() && !signal.aborted) setGrant({ state: "failed", error });
        return RETRY_MS;
      });
      isBusy = false;
      if (pause && !signal.aborted) timer = setTimeout(renew, pause);
    };

    retry.current = () => void renew();
    // Timers stand still while a page is frozen or a machine sleeps.
    const wake = (): unknown => document.hidden || renew();
    for (const event of ["visibilitychange", "resume"]) document.addEventListener(event, wake, { signal });
    void renew();
    return () => {
      leaving.abort();
      clearTimeout(timer);
    };
  }, [serial]);

  return [grant, () => retry.current()];
};

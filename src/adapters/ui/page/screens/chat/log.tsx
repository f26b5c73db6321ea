import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useLoad } from "../../gateway/hooks.js";
import { Action } from "../../parts/action.js";
import { Empty } from "../../parts/states.js";
import type { Conversation } from "./conversation.js";
import { RowView, SurroundingsContext } from "./row.js";
import { settledRows } from "./transcript.js";

/** In pixels. This near to the end counts as at it. */
const SLACK = 24;

/** Keeps the end in view until the user scrolls up or opens a row, and keeps their place when earlier rows come. */
const useFollowing = (start: number) => {
  const box = useRef<HTMLDivElement>(null);
  const last = useRef({ start, top: 0, height: 0, isFollowing: true }).current;
  const [isAway, setAway] = useState(false);

  /** The browser tells of a scroll a frame late, so this also runs before each move. */
  const notice = (): void => {
    if (!box.current) return;
    const { scrollTop, scrollHeight, clientHeight } = box.current;
    if (scrollHeight - scrollTop - clientHeight < SLACK) last.isFollowing = true;
    else if (scrollTop < last.top || box.current.querySelector("[open] > summary:focus")) last.isFollowing = false;
    last.top = scrollTop;
    last.height = scrollHeight;
    setAway(!last.isFollowing);
  };
  const follow = (): void => {
    if (last.isFollowing) box.current?.scrollTo(0, box.current.scrollHeight);
    notice();
  };
  notice();
  useLayoutEffect(() => {
    if (start < last.start) box.current?.scrollTo(0, last.top + box.current.scrollHeight - last.height);
    last.start = start;
    follow();
  });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(follow);
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);

  const toEnd = (): void => {
    last.isFollowing = true;
    follow();
  };
  return { box, isAway, notice, toEnd };
};

interface Props {
  readonly conversation: Conversation;
  readonly isBusy: boolean;
  /** It grows with each message that the user sends, which brings the end into view. */
  readonly sentCount: number;
}

export const Log = ({ conversation: { transcript, showEarlier }, isBusy, sentCount }: Props): VNode => {
  const { history, remarks, runs, progress } = transcript;
  const start = history?.start ?? 0;
  const { box, isAway, notice, toEnd } = useFollowing(start);
  useLayoutEffect(toEnd, [sentCount]);
  const markdown = useLoad("markdown", () => import("./markdown.js")).data?.markdownNodes;
  const surroundings = useMemo(() => ({ isBusy, progress, markdown }), [isBusy, progress, markdown]);
  // Preact passes over a node that it has rendered before, so a delta costs nothing here.
  const settled = useMemo(
    () => settledRows({ history, remarks }).map((row) => <RowView key={row.key} row={row} />),
    [history, remarks],
  );
  /** For the buttons that go away once they have worked. */
  const takeFocus = (): void => box.current?.focus({ preventScroll: true });

  return (
    <div class="chat-window">
      <div
        ref={box}
        class="chat-log"
        role="log"
        aria-label="Messages"
        aria-busy={isBusy}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        onScroll={notice}
      >
        {start > 0 && (
          <div class="chat-earlier stack tight">
            <Action scope="operator.read" run={() => showEarlier().then(takeFocus)}>
              Show earlier messages
            </Action>
          </div>
        )}
        {settled.length + runs.length === 0 && (
          <Empty title="No messages yet">They appear here as they are sent, from this page or from elsewhere.</Empty>
        )}
        <SurroundingsContext.Provider value={surroundings}>
          {settled}
          {runs.map(({ runId, rows }) =>
            rows.map((row, nth) => <RowView key={`${runId} ${row.kind} ${nth}`} row={row} />),
          )}
        </SurroundingsContext.Provider>
        {isBusy && <p class="quiet">Working…</p>}
      </div>
      {isAway && (
        <button
          type="button"
          class="chat-latest"
          onClick={() => {
            takeFocus();
            toEnd();
          }}
        >
          Go to the latest
        </button>
      )}
    </div>
  );
};

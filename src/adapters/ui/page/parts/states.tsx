import { OperationError } from "chela/rpc";
import type { ComponentChildren, VNode } from "preact";
import { messageOf } from "../../../../domain/text.js";
import type { Query } from "../gateway/hooks.js";

export type Tone = "plain" | "info" | "good" | "warn" | "bad";

interface Titled {
  readonly title: ComponentChildren;
  /** What to do next. */
  readonly children: ComponentChildren;
}

export const Notice = ({ tone, title, children }: Titled & { readonly tone: Tone }): VNode => (
  <div class="notice" data-tone={tone} role={tone === "bad" ? "alert" : "status"}>
    <strong>{title}</strong> {children}
  </div>
);

export const Empty = ({ title, children }: Titled): VNode => (
  <div class="empty">
    <strong>{title}</strong> {children}
  </div>
);

export const Loading = ({ children = "Loading…" }: { readonly children?: ComponentChildren }): VNode => (
  <p class="loading" role="status">
    {children} <small>If this lasts, look at the gateway's log.</small>
  </p>
);

/** A refusal, with its fix and its code. */
export const Failure = ({ error, onRetry }: { readonly error: unknown; readonly onRetry?: () => void }): VNode => {
  const refusal = error instanceof OperationError ? error : undefined;
  if (refusal?.status === "FORBIDDEN") {
    return (
      <Notice tone="warn" title="This sign-in may not do that">
        The gateway says: {refusal.message.replace(/\.$/, "")}. Sign out, and sign in again with more access.
      </Notice>
    );
  }
  return (
    <Notice tone="bad" title={messageOf(error)}>
      {refusal?.fix ?? "Try again, or reload the page."} {refusal && <code>{refusal.code}</code>}{" "}
      {onRetry && (
        <button type="button" class="link" onClick={onRetry}>
          Try again
        </button>
      )}
    </Notice>
  );
};

interface LoadedProps<A> {
  readonly query: Query<A>;
  readonly children: (data: A) => ComponentChildren;
}

/** Shows a query's last answer, or why there is none. */
export const Loaded = <A,>({ query: { data, error, reload }, children }: LoadedProps<A>): VNode => {
  // The frame already tells of a lost link.
  const isTold = data !== undefined && error instanceof OperationError && error.code === "gateway_unreachable";
  return (
    <>
      {error !== undefined && !isTold && <Failure error={error} onRetry={reload} />}
      {data === undefined ? error === undefined && <Loading /> : children(data)}
    </>
  );
};

import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { OperatorScope } from "../../../../domain/contract/values.js";
import { useGateway } from "../gateway/hooks.js";
import { Failure } from "./states.js";

interface Task {
  readonly isBusy: boolean;
  readonly error: unknown;
  /** Does nothing while the last is under way. What `work` rejects with becomes `error`. */
  readonly start: (work: () => Promise<unknown>) => void;
}

export const useTask = (): Task => {
  const [state, setState] = useState({ isBusy: false, error: undefined as unknown });
  const start = (work: () => Promise<unknown>): void => {
    if (state.isBusy) return;
    setState({ isBusy: true, error: undefined });
    work().then(
      () => setState({ isBusy: false, error: undefined }),
      (error) => setState({ isBusy: false, error }),
    );
  };
  return { ...state, start };
};

interface Props {
  /** Without it the button is dimmed, and the gateway's refusal says what to do. */
  readonly scope: OperatorScope;
  readonly run: () => Promise<unknown>;
  readonly kind?: "primary" | "danger";
  /** A question to put first. */
  readonly confirm?: string;
  /** Names it for a screen reader, where its text alone does not. */
  readonly label?: string;
  readonly children: ComponentChildren;
}

/** A button that calls the gateway, and shows a failure beside itself. */
export const Action = ({ scope, run, kind, confirm, label, children }: Props): VNode => {
  const isAllowed = useGateway().can(scope);
  const { isBusy, error, start } = useTask();
  const button = useRef<HTMLButtonElement>(null);
  // It may remove its own row, and the keyboard would then have to start again from the navigation.
  useLayoutEffect(() => {
    const element = button.current;
    return () => {
      if (document.activeElement === element) element?.closest("main")?.focus({ preventScroll: true });
    };
  }, []);
  return (
    <>
      <button
        ref={button}
        type="button"
        class={kind}
        aria-label={label}
        aria-busy={isBusy}
        aria-disabled={!isAllowed}
        title={isAllowed ? undefined : `This needs ${scope}.`}
        onClick={() => (!confirm || !isAllowed || window.confirm(confirm)) && start(run)}
      >
        {children}
      </button>
      {error !== undefined && <Failure error={error} />}
    </>
  );
};

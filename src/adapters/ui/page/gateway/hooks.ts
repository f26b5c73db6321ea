import type { GatewayEvent, MethodName, ParamsOf, ResultOf } from "chela/rpc";
import { createContext } from "preact";
import { useContext, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Connection } from "./connection.js";

export interface Gateway extends Connection {
  /** Changes when the link comes back, and all that was read may be out of date. */
  readonly serial: number;
}

export const GatewayContext = createContext<Gateway | undefined>(undefined);

/** For screens, which are shown only after a sign-in. */
export const useGateway = (): Gateway => useContext(GatewayContext) as Gateway;

/** Hears every event while the component is shown. The listener may change with each render. */
export const useEvents = (listener: (event: GatewayEvent) => void): void => {
  const { listen } = useGateway();
  const latest = useRef(listener);
  latest.current = listener;
  useLayoutEffect(() => listen((event) => latest.current(event)), [listen]);
};

export interface Query<A> {
  /** The last answer. It stays while a newer one is fetched, and after that has failed. */
  readonly data?: A;
  readonly error?: unknown;
  readonly reload: () => void;
}

export interface Freshness {
  /** The events that outdate the answer. */
  readonly on?: ReadonlyArray<string>;
  /** For what no event tells. A hidden page does not ask. */
  readonly everyMs?: number;
}

/** A burst of events costs one more read. */
const SETTLE_MS = 200;

/** Reads with `load` whenever `key` changes or the link comes back. One read is under way at a time. */
export const useLoad = <A>(
  key: string,
  load: (signal: AbortSignal) => Promise<A>,
  { on = [], everyMs }: Freshness = {},
): Query<A> => {
  const { serial } = useGateway();
  const [result, setResult] = useState<{ key?: string; data?: A; error?: unknown }>({});
  const reload = useRef((): void => {});

  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    let isBusy = false;
    let isStale = false;
    const read = async (): Promise<void> => {
      isStale = true;
      if (isBusy) return;
      isBusy = true;
      while (isStale && !signal.aborted) {
        isStale = false;
        await load(signal).then(
          (data) => signal.aborted || setResult({ key, data }),
          (error) => signal.aborted || setResult((last) => ({ ...(last.key === key && last), key, error })),
        );
        await new Promise((resolve) => setTimeout(resolve, SETTLE_MS));
      }
      isBusy = false;
    };
    reload.current = () => void read();
    void read();
    const timer = everyMs && setInterval(() => document.hidden || read(), everyMs);
    return () => {
      leaving.abort();
      clearInterval(timer);
    };
  }, [key, serial, everyMs]);
  useEvents(({ event }) => on.includes(event) && reload.current());

  return { ...(result.key === key && result), reload: () => reload.current() };
};

/** The answer of one of the host's methods, kept fresh. */
export const useCall = <Name extends MethodName>(
  name: Name,
  params: ParamsOf<Name>,
  freshness?: Freshness,
): Query<ResultOf<Name>> => {
  const { call } = useGateway();
  const load = (signal: AbortSignal) => call<string>(name, params, { signal }) as Promise<ResultOf<Name>>;
  return useLoad(JSON.stringify([name, params]), load, freshness);
};

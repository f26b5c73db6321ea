import type { VNode } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { type Connection, type Credentials, connect, type Link } from "../gateway/connection.js";
import { GatewayContext } from "../gateway/hooks.js";
import { Loading } from "../parts/states.js";
import { Frame } from "./frame.js";
import { forgetSession, useRemembered } from "./remembered.js";
import { SignIn } from "./sign-in.js";
import { useTheme } from "./theme.js";
import "./shell.css";

/** Tried first, so that a gateway with no secret asks for none. A missing secret counts toward no lockout. */
const NOBODY: Credentials = { secret: "", access: "Admin" };

interface Attempt {
  readonly connection: Connection;
  readonly link: Link;
  /** Of the last socket that was open, or 0. */
  readonly serial: number;
}

export const App = (): VNode => {
  const theme = useTheme();
  // Only a secret that worked is kept, and only for this browser tab.
  const [kept, keep] = useRemembered("sessionStorage", "chela.credentials", NOBODY);
  const [credentials, setCredentials] = useState(kept);
  const [attempt, setAttempt] = useState<Attempt>();

  useEffect(() => {
    let serial = 0;
    const connection = connect(credentials, (link) => {
      if (link.state === "connected") serial = link.serial;
      if (link.state !== "lost") keep(link.state === "connected" ? credentials : NOBODY);
      setAttempt({ connection, link, serial });
    });
    setAttempt((last) => last && { connection, link: { state: "connecting" }, serial });
    return connection.close;
  }, [credentials]);

  const { connection, link, serial = 0 } = attempt ?? {};
  const gateway = useMemo(() => connection && { ...connection, serial }, [connection, serial]);
  if (!link) return <Loading>Connecting to the gateway…</Loading>;
  if (serial === 0 || link.state === "refused")
    return <SignIn tried={credentials} link={link} onSubmit={setCredentials} />;

  const signOut = (): void => {
    forgetSession();
    setCredentials({ ...NOBODY });
  };
  return (
    <GatewayContext.Provider value={gateway}>
      <Frame isLost={link.state === "lost"} theme={theme} onSignOut={signOut} />
    </GatewayContext.Provider>
  );
};

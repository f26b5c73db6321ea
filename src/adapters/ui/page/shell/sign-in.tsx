import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../../../domain/text.js";
import { ACCESS, type Credentials, type Link } from "../gateway/connection.js";
import { Notice } from "../parts/states.js";
import { Brand } from "./brand.js";

interface Props {
  readonly tried: Credentials;
  readonly link: Link;
  readonly onSubmit: (credentials: Credentials) => void;
}

export const SignIn = ({ tried, link, onSubmit }: Props): VNode => {
  const [access, setAccess] = useState(tried.access);
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    document.title = "Sign in · Chela";
    if (link.state === "refused") field.current?.select();
  }, [link.state]);

  return (
    <main class="sign-in">
      <form
        class="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit({ secret: field.current?.value ?? "", access });
        }}
      >
        <h1>
          <Brand />
        </h1>
        <div class="field">
          <label for="secret">Token or password</label>
          {/* It has no name, so that no submission could ever put it in a URL. */}
          <input
            ref={field}
            id="secret"
            type="password"
            required
            autocomplete="current-password"
            aria-describedby="secret-hint"
          />
          <small id="secret-hint">
            The gateway has it from <code>gateway.auth</code> in its config, or from <code>CHELA_GATEWAY_TOKEN</code>.
          </small>
        </div>
        <fieldset class="row">
          <legend>Access</legend>
          {(Object.keys(ACCESS) as Array<Credentials["access"]>).map((name) => (
            <label key={name} class="choice">
              <input type="radio" name="access" checked={access === name} onChange={() => setAccess(name)} /> {name}
            </label>
          ))}
        </fieldset>
        {!isSecureContext && (
          <Notice tone="warn" title="This connection is not encrypted">
            Others on the network can read the token. Turn on <code>gateway.tls</code>, or use an SSH tunnel.
          </Notice>
        )}
        {link.state === "refused" && tried.secret && (
          <Notice tone="bad" title="The gateway refused the sign-in">
            It says: {messageOf(link.error).replace("unauthorized: ", "")}.
          </Notice>
        )}
        {link.state === "lost" && (
          <Notice tone="bad" title="The gateway does not take this page's connection">
            Check that it still runs. If it does, add <code>{location.origin}</code> to{" "}
            <code>gateway.controlUi.allowedOrigins</code>, and let any proxy pass WebSockets. The page keeps trying.
          </Notice>
        )}
        <button type="submit" class="primary" aria-busy={link.state === "connecting"}>
          Sign in
        </button>
      </form>
    </main>
  );
};

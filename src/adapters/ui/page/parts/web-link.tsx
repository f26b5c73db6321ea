import type { ComponentChild } from "preact";

/** A link to an address that a plugin or a model gave. No scheme but http and https is ever linked. */
export const webLink = (address: unknown, text: ComponentChild, otherwise = text): ComponentChild =>
  typeof address === "string" && /^https?:\/\//i.test(address) ? (
    <a href={address} title={address} target="_blank" rel="noreferrer">
      {text}
    </a>
  ) : (
    otherwise
  );

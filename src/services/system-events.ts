import * as Context from "effect/Context";

/** Notes from the host and from plugins, such as a reminder, that lead a session's next prompt. */
export class SystemEvents extends Context.Tag("chela/SystemEvents")<
  SystemEvents,
  {
    /** The lines to put before the prompt. They stay until `consume` is called, once a model has answered them. */
    readonly peek: (sessionKey: string) => { readonly lines: ReadonlyArray<string>; readonly consume: () => void };
  }
>() {}

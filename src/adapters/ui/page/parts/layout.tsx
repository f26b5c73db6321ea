import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect } from "preact/hooks";

interface Props {
  readonly title: string;
  /** A line under the title. */
  readonly about?: ComponentChildren;
  /** Buttons and filters, beside the title. */
  readonly actions?: ComponentChildren;
  readonly children?: ComponentChildren;
}

interface ScreenProps extends Props {
  /** The list that this is an item of. */
  readonly up?: { readonly label: string; readonly href: string };
}

/** The root of each screen. It names the browser's tab too. */
export const Screen = ({ title, about, actions, up, children }: ScreenProps): VNode => {
  useLayoutEffect(() => {
    document.title = `${title} · Chela`;
  }, [title]);
  return (
    <div class="screen stack">
      <header class="row spread">
        <div>
          {up && <a href={up.href}>← {up.label}</a>}
          <h1>{title}</h1>
          {about && <p class="quiet">{about}</p>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </header>
      {children}
    </div>
  );
};

export const Section = ({ title, about, actions, children }: Props): VNode => {
  const id = useId();
  return (
    <section class="stack tight" aria-labelledby={id}>
      <header class="row spread">
        <div>
          <h2 id={id}>{title}</h2>
          {about && <p class="quiet">{about}</p>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </header>
      {children}
    </section>
  );
};

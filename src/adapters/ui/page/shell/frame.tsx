import { Menu } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useErrorBoundary, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useGateway } from "../gateway/hooks.js";
import { Screen } from "../parts/layout.js";
import { Empty, Failure, Notice } from "../parts/states.js";
import { type Entry, GROUPS, SCREENS } from "../screens/all.js";
import { PendingApprovals } from "../screens/chat/approvals.js";
import { useTabEntries } from "../screens/tabs/entries.js";
import { Brand } from "./brand.js";
import { linkTo, useRoute } from "./route.js";
import { THEMES, type Theme } from "./theme.js";

/** What a plugin gave may be of any shape. If a screen chokes on it, the others stay within reach. */
const Contained = ({ children }: { readonly children: ComponentChildren }): ComponentChildren => {
  const [error, retry] = useErrorBoundary();
  return error ? <Failure error={error} onRetry={retry} /> : children;
};

interface Props {
  readonly isLost: boolean;
  readonly theme: Theme;
  readonly onSignOut: () => void;
}

/** The navigation, and the screen that the route names. */
export const Frame = ({ isLost, theme: [theme, setTheme], onSignOut }: Props): VNode => {
  const { credentials, retry } = useGateway();
  const route = useRoute();
  const entries: ReadonlyArray<Entry> = [...SCREENS, ...useTabEntries(route)];
  const shown =
    route.length === 0 ? entries[0] : entries.find(({ path }) => path.every((part, at) => part === route[at]));
  const [isMenuOpen, setMenuOpen] = useState(false);
  const main = useRef<HTMLElement>(null);
  const address = linkTo(...route);
  const previous = useRef(address);

  // After a move, the keyboard and a screen reader go on from the top of the new screen.
  useLayoutEffect(() => {
    if (previous.current === address) return;
    previous.current = address;
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [address]);

  return (
    <div class="frame">
      <button type="button" class="skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <header class="side" data-open={isMenuOpen}>
        <div class="row spread">
          <Brand />
          <button type="button" class="menu" aria-expanded={isMenuOpen} onClick={() => setMenuOpen(!isMenuOpen)}>
            <Menu size={16} /> Menu
          </button>
        </div>
        <nav aria-label="Screens">
          {Object.entries(GROUPS).map(([group, title]) => (
            <ul key={group} aria-label={title}>
              <li aria-hidden="true">{title}</li>
              {entries
                .filter((entry) => entry.group === group)
                .map((entry) => (
                  <li key={linkTo(...entry.path)}>
                    <a
                      href={linkTo(...entry.path)}
                      aria-current={entry === shown ? "page" : undefined}
                      onClick={() => setMenuOpen(false)}
                    >
                      <entry.Icon size={16} /> <bdi>{entry.label}</bdi>
                    </a>
                  </li>
                ))}
            </ul>
          ))}
        </nav>
        <footer class="stack tight">
          <label class="row spread">
            Theme
            <select value={theme} onChange={(event) => setTheme(event.currentTarget.value)}>
              {THEMES.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </label>
          {credentials.secret && (
            <div class="row spread">
              {credentials.access}
              <button type="button" onClick={onSignOut}>
                Sign out
              </button>
            </div>
          )}
        </footer>
      </header>
      <main ref={main} tabIndex={-1}>
        {isLost && (
          <Notice tone="warn" title="Disconnected from the gateway">
            What you see may be out of date. If the gateway has stopped, start it with <code>chela gateway run</code>.
            The page reconnects by itself.{" "}
            <button type="button" class="link" onClick={retry}>
              Try now
            </button>
          </Notice>
        )}
        <Contained>
          <PendingApprovals />
        </Contained>
        <Contained key={shown && linkTo(...shown.path)}>
          {shown ? (
            <shown.View route={route.slice(shown.path.length)} />
          ) : (
            <Screen title="Not found">
              <Empty title="There is no such screen">Choose one from the menu.</Empty>
            </Screen>
          )}
        </Contained>
      </main>
    </div>
  );
};

// Decides whether a key is a shortcut of the page's, or belongs to the control that has the focus.

/** @typedef {Record<string, (event: KeyboardEvent) => unknown>} Shortcuts By the key's name, in lower case. */

/** Each kind of control, and the keys that it needs. */
const OWN_KEYS = /** @type {const} */ ([
  ["input[type=search]", /^(?!escape$)/],
  ["input[type=number]", /^(arrow.*|home|end|[-+])$/],
  ["button, summary, select, input[type=checkbox]", /^ $/],
  ["#panel, #panel *", /^(home|end)$/],
]);

/**
 * Listens on the window, or on a control that has keys of its own.
 * @param {GlobalEventHandlers} scope
 * @param {Shortcuts} shortcuts
 * @param {() => void} done
 */
export function bindKeys(scope, shortcuts, done) {
  scope.addEventListener("keydown", (event) => {
    const [key, { target }] = [event.key.toLowerCase(), event];
    if (!Object.hasOwn(shortcuts, key) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (target instanceof Element && OWN_KEYS.some(([kind, keys]) => target.matches(kind) && keys.test(key))) return;
    event.preventDefault();
    shortcuts[key](event);
    done();
  });
}

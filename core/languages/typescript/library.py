"""What JavaScript's runtimes and its most used view libraries provide."""

import re

# The prelude's classes that projects add members to.
EXTENSIBLE = frozenset(
    {
        "Array",
        "Function",
        "Map",
        "Number",
        "Object",
        "Promise",
        "RegExp",
        "Set",
        "String",
        "WeakMap",
    }
)

_LISTED = """
    AbortController AbortSignal AggregateError ArrayBuffer Atomics Audio BigInt Blob
    BroadcastChannel Buffer CSS CustomEvent DOMException DOMParser DataView Date Document Element
    Error EvalError Event EventSource EventTarget File FileReader FinalizationRegistry Float32Array
    Float64Array FormData Headers Image Infinity Int16Array Int32Array Int8Array
    IntersectionObserver Intl JSON JSX KeyboardEvent Math MessageChannel MessageEvent MouseEvent
    MutationObserver NaN Node NodeJS Notification Proxy RangeError React ReadableStream
    ReferenceError Reflect Request ResizeObserver Response Symbol SyntaxError TextDecoder
    TextEncoder TransformStream TypeError URIError URL URLSearchParams Uint16Array Uint32Array
    Uint8Array Uint8ClampedArray WebAssembly WebSocket Window Worker WritableStream XMLHttpRequest

    __dirname __filename addEventListener alert arguments atob btoa cancelAnimationFrame
    clearImmediate clearInterval clearTimeout confirm console crypto customElements decodeURI
    decodeURIComponent document encodeURI encodeURIComponent escape eval fetch getComputedStyle
    global globalThis history indexedDB isFinite isNaN localStorage location matchMedia module
    navigator parseFloat parseInt performance process prompt queueMicrotask removeEventListener
    requestAnimationFrame requestIdleCallback require self sessionStorage setImmediate setInterval
    setTimeout structuredClone unescape window

    after afterAll afterEach before beforeAll beforeEach describe expect it jest test vi

    defineEmits defineExpose defineModel defineOptions defineSlots
    $bindable $effect $host $inspect $props
"""
_GLOBALS = frozenset(_LISTED.split())
_DESCRIBED = re.compile(r"(?:(vue)|[rR]eact(?:\.default)?|preact/(?:hooks|compat))\.(\w+)")


def is_builtin(name: str) -> bool:
    return name in _GLOBALS or name.startswith(("HTML", "SVG"))


def library_slot(name: str) -> str | None:
    found = _DESCRIBED.fullmatch(name)
    return f"{found[1] or 'react'}${found[2]}" if found else None

"""Outlines. In each sample, `«a|b»` is `a`, and `b` after an edit that changes what it does."""

import re
import textwrap

import pytest

from codemoor.core.languages import facts as f
from codemoor.core.languages.reading import read
from codemoor.core.languages.registry import ENTRIES, language_for, language_name
from codemoor.core.notes.fingerprint import fingerprint

EDIT = re.compile(r"«(.*?)\|(.*?)»", re.S)
FLAGS = {"private": f.PRIVATE, "static": f.STATIC, "test": f.TEST, "prototype": f.SIGNATURE}

# The source, then after `---` a row for each symbol: key, kind, flags, lines | signature | doc.
# `¶` is a place where a formatter may break the line.
SAMPLES = {
    "a.c": r"""
        #define LIMIT "hidden"
        #define TWICE(x) \
            do { x; x; } while (0)
        typedef struct { int size; void (*done)(int); } Queue;
        enum { RED = 1 };
        static int *push(Queue *q);
        const char *label = "hidden";
        /** @brief Adds one. Never fails. */
        static int *push(Queue *q) {¶ int local = «1|2»; return 0; }
        ---
        LIMIT constant 1-1 | #define LIMIT
        TWICE function 2-3 | #define TWICE(x)
        Queue struct 4-4 | typedef struct Queue
        Queue.size field 4-4 | int size
        Queue.done field 4-4 | void (*done)(int)
        RED constant 5-5 | RED
        push#2 function private prototype 6-6 | static int *push(Queue *q)
        label variable 7-7 | const char *label
        push function private 9-9 | static int *push(Queue *q) | Adds one.
    """,
    "a.cpp": """
        namespace app::net {
        // Sends it.
        template <class T>
        [[nodiscard]] int Link<T>::send(char* to = "hidden") {¶ return «1|2»; }
        Link::~Link() {}
        bool Link::Peer::operator ==(Peer o) const { return true; }
        int Link::operator()(int a) { return a; }
        Link::operator bool() const { return true; }
        int Link::count = 0;
        }
        TEST(LinkTest, Sends) { }
        ---
        Link.send method 3-4 | template <class T> int Link<T>::send(char* to = "…") | Sends it.
        Link.~Link method 5-5 | Link::~Link()
        Link.Peer.operator== method 6-6 | bool Link::Peer::operator ==(Peer o) const
        Link.operator() method 7-7 | int Link::operator()(int a)
        Link.operator bool method 8-8 | Link::operator bool() const
        Link.count field 9-9 | int Link::count
        LinkTest.Sends method test 11-11 | TEST(LinkTest, Sends)
    """,
    "macros.h": """
        #ifndef LINK_H
        #define LINK_H
        APP_BEGIN_NAMESPACE
        class APP_EXPORT Link : public Base {
          Q_OBJECT
         public:
          // Closes it.
          APP_API void close() APP_REQUIRES(lock);
          int size() const { return «1|2»; }
          int open GUARDED_BY(lock);
        };
        #if WIDE
        int width(long a) {
        #else
        int width(int a) {
        #endif
          return a;
        }
        #endif
        ---
        Link class 4-11 | class APP_EXPORT Link : public Base
        Link.close method prototype 8-8 | void close() APP_REQUIRES(lock) | Closes it.
        Link.size method 9-9 | int size() const
        Link.open field 10-10 | int open GUARDED_BY(lock)
        width function 13-18 | int width(long a)
    """,
    "objc.h": """
        typedef NS_ENUM(int, Mode) { ModeFast };
        @interface Link : NSObject
        /// Sends it.
        - (void)send:(«int|long»)data to:(id)peer;
        @end
        ---
        Mode enum 1-1 | typedef NS_ENUM(int, Mode)
        Mode.ModeFast constant 1-1 | ModeFast
        Link class 2-5 | @interface Link : NSObject
        Link.send:to: method prototype 4-4 | - (void)send:(int)data to:(id)peer | Sends it.
    """,
    "a.m": """
        @interface Link ()
        @property int *port;
        @end
        @implementation Link
        + (int)count {¶ return «1|2»; }
        @end
        ---
        Link.port property 2-2 | @property int *port
        Link class 4-6 | @implementation Link
        Link.count method static 5-5 | + (int)count
    """,
    "a.cs": """
        namespace App;
        /// <summary>
        /// Holds a <see cref="Item"/>.
        /// </summary>
        public class Cart<T> {
            private const string Key = "hidden", Other = "hidden";
            public int Size { get; } = 1;
            [Fact]
            public int Total(string unit = "hidden") {¶ return «1|2»; }
            public static Cart operator +(Cart a) => a;
            enum State { Open }
        }
        ---
        Cart class 5-12 | public class Cart<T> | Holds a Item.
        Cart.Key constant private 6-6 | private const string Key
        Cart.Other constant private 6-6 | Other
        Cart.Size property 7-7 | public int Size
        Cart.Total method test 8-9 | public int Total(string unit = "…")
        Cart.operator+ method static 10-10 | public static Cart operator +(Cart a)
        Cart.State enum 11-11 | enum State
        Cart.State.Open constant 11-11 | Open
    """,
    "a.kt": """
        package app
        /** A cart. */
        class Cart
        internal constructor(val id: Int, plain: Int) {
            val size: Int
                get() = 1
            companion object {
                const val KEY = "hidden"
            }
        }
        @Test
        fun `adds up`() {¶ val local = «1|2» }
        ---
        Cart class 3-10 | class Cart internal constructor(val id: Int, plain: Int) | A cart.
        Cart.id property 4-4 | val id: Int
        Cart.size property 5-6 | val size: Int
        Cart.KEY constant 8-8 | const val KEY
        adds up function test 11-12 | fun `adds up`()
    """,
    "a.swift": """
        /// A cart.
        @MainActor
        struct Cart {
            private(set) var size = 1
            init() {}
        }
        extension Cart: Sized {
            private static func total(unit: String = "hidden") -> Int {¶ return «1|2» }
        }
        enum State { case open }
        ---
        Cart struct 2-6 | struct Cart | A cart.
        Cart.size property 4-4 | private(set) var size
        Cart.init method 5-5 | init()
        Cart.total method private static 8-8 | private static func total(unit: String = "…") -> Int
        State enum 10-10 | enum State
        State.open constant 10-10 | case open
    """,
    "a.scala": """
        package app
        /** A cart. */
        trait Cart {
          val key = "hidden"
          def total(n: Int): Int =¶ n + «1|2»
        }
        ---
        Cart trait 3-6 | trait Cart | A cart.
        Cart.key field 4-4 | val key
        Cart.total method 5-5 | def total(n: Int): Int
    """,
    "a.sh": """
        export KEY=hidden
        KEY=again
        if true; then
        # Builds it.
        build() {¶ make «all|clean»; }
        fi
        ---
        KEY variable 1-1 | export KEY
        build function 5-5 | build() | Builds it.
    """,
    "a.dart": """
        class Cart {
          static const key = 'hidden';
          Cart.empty() : size = 0;
          /// Adds up.
          @override
          int _total({String unit = 'hidden'}) {¶ return «1|2»; }
        }
        ---
        Cart class 1-7 | class Cart
        Cart.key constant static 2-2 | static const key
        Cart.empty method 3-3 | Cart.empty()
        Cart._total method private 5-6 | int _total({String unit = "…"}) | Adds up.
    """,
    "a.lua": """
        local json = require("json")
        local Cart = {}
        --- Adds up.
        function Cart:total(n)¶ return «1|2» end
        Cart.new = function() end
        ---
        Cart variable private 2-2 | local Cart
        Cart.total method 4-4 | function Cart:total(n) | Adds up.
        Cart.new function 5-5 | Cart.new = function()
    """,
    "a.ex": """
        defmodule App.Cart do
          @moduledoc "A cart."
          @doc "Adds up."
          @spec total(list) :: integer
          def total([]), do: 0
          def total(items) when is_list(items) do¶ ~w(«a|b») end
          defp unit("hidden"), do: 1
        end
        ---
        App.Cart module 1-8 | defmodule App.Cart | A cart.
        App.Cart.total function 4-6 | def total([]) | Adds up.
        App.Cart.unit function private 7-7 | defp unit("…")
    """,
    "a.erl": """
        -record(cart, {size}).
        %% @doc Adds up.
        -spec total(list()) -> integer().
        total([]) -> 0;
        total(_) ->¶ «1|2».
        ---
        cart struct 1-1 | -record(cart)
        cart.size field 1-1 | size
        total function 3-5 | total([]) | Adds up.
    """,
    "a.hs": """
        data Cart = Cart
        -- | Adds up.
        total :: Int -> IO ()
        total n =¶ do
            first«
            | »second
        instance Show Cart where
          show _ = "hidden"
        ---
        Cart struct 1-1 | data Cart
        total function 3-6 | total :: Int -> IO () | Adds up.
        Cart.show method 8-8 | show _
    """,
    "a.ml": """
        module Cart = struct
          (** Adds up. *)
          let total n =¶ [n«;|» n]
        end
        ---
        Cart module 1-4 | module Cart
        Cart.total function 3-3 | let total n | Adds up.
    """,
    "a.mli": """
        val total :¶ int -> «int|float»
        ---
        total function 1-1 | val total : int -> int
    """,
    "a.R": """
        #' Adds up
        total <- function(unit = "hidden") {¶ «1|2» }
        ---
        total function 2-2 | total <- function(unit = "…") | Adds up
    """,
    "a.jl": """
        struct Cart{T} <: Base
            size::Int
        end
        "Adds up."
        function total(c::Cart{T}) where T¶ «1|2» end
        Base.length(c::Cart) = 1
        ---
        Cart struct 1-3 | struct Cart{T} <: Base
        Cart.size field 2-2 | size::Int
        total function 5-5 | function total(c::Cart{T}) where T | Adds up.
        length function 6-6 | Base.length(c::Cart)
    """,
    "a.zig": """
        const std = @import("std");
        pub const Cart = struct {
            /// How many.
            size: u8 = 1,
            pub fn total() void {¶ say("a«| »"); }
        };
        ---
        Cart struct 2-6 | pub const Cart = struct
        Cart.size field 4-4 | size: u8 | How many.
        Cart.total method 5-5 | pub fn total() void
    """,
    "a.clj": """
        (def unit "hidden")
        (defn- total "Adds up." [n]¶ (+ n «1|2»))
        ---
        unit variable 1-1 | (def unit)
        total function private 2-2 | (defn- total [n]) | Adds up.
    """,
    "a.ps1": """
        <#
        .SYNOPSIS
        Adds up.
        #>
        function Get-Total($Unit = 'hidden') {¶ «1|2» }
        ---
        Get-Total function 5-5 | function Get-Total($Unit = "…") | Adds up.
    """,
    "a.sol": """
        contract Cart {
            /// @notice Adds up.
            function total() public {¶ size = «1|2»; }
        }
        ---
        Cart class 1-4 | contract Cart
        Cart.total method 3-3 | function total() public | Adds up.
    """,
    "a.tf": """
        variable "size" {
          description = "How many."
        }
        resource "bucket" "logs" {
          tags = [¶"a«| »"]
        }
        locals {
          key = "hidden"
        }
        ---
        var.size variable 1-3 | variable size | How many.
        bucket.logs struct 4-6 | resource bucket logs
        local.key constant 8-8 | key
    """,
    "a.proto": """
        syntax = "proto3";
        message Cart { string id = 1; }
        service Shop {
          // Adds up.
          rpc Total(Cart)¶ returns («Cart|Sum»);
        }
        ---
        Cart struct 2-2 | message Cart
        Cart.id field 2-2 | string id = 1
        Shop interface 3-6 | service Shop
        Shop.Total method 5-5 | rpc Total(Cart) returns (Cart) | Adds up.
    """,
    "a.graphql": """
        "A cart."
        type Cart { total(unit: String = "hidden"): Int }
        query Mine {¶ «cart|user» }
        ---
        Cart class 1-2 | type Cart | A cart.
        Cart.total field 2-2 | total(unit: String = "…"): Int
        Mine function 3-3 | query Mine
    """,
}


def sample(path, *, edited=False, wrapped=False):
    source, _, rows = textwrap.dedent(SAMPLES[path]).lstrip("\n").partition("\n---\n")
    source = EDIT.sub(lambda edit: edit[1 + edited], source + "\n")
    source = source.replace("¶", "\n    " if wrapped else "")
    return source, rows.strip().splitlines()


def symbols(path, source):
    _, facts = read(language_for(path), path, source)
    return [d for d in facts.definitions[1:] if d.kind not in f.HIDDEN_KINDS]


def row(d):
    flags = [name for name, flag in FLAGS.items() if d.flags & flag]
    head = " ".join([d.key, d.kind, *flags, f"{d.first_line}-{d.last_line}"])
    return " | ".join(filter(None, (head, d.signature, d.doc)))


def prints(path, source):
    language = language_for(path)
    parsed, facts = read(language, path, source)
    return {
        d.key: fingerprint(
            parsed.root,
            parsed.source,
            language.tokens,
            d.span,
            name=d.name,
            body_start=d.body_start,
        )
        for d in facts.definitions[1:]
        if d.kind not in f.HIDDEN_KINDS
    }


def test_every_language_has_a_sample():
    listed = {entry.language for entry in ENTRIES if entry.language.startswith("others/")}
    assert {language_name(path) for path in SAMPLES} == listed
    assert not any(language_for(path).resolves_calls for path in SAMPLES)


@pytest.mark.parametrize("path", SAMPLES)
def test_outline(path):
    source, rows = sample(path)
    assert [row(d) for d in symbols(path, source)] == rows


@pytest.mark.parametrize("path", SAMPLES)
def test_formatting_keeps_fingerprints(path):
    wrapped = sample(path, wrapped=True)[0].replace(", ", ",  ")
    assert prints(path, f"\n{wrapped}\n") == prints(path, sample(path)[0])


@pytest.mark.parametrize("path", SAMPLES)
def test_an_edit_changes_only_the_fingerprints_around_it(path):
    source, edited = sample(path)[0], sample(path, edited=True)[0]
    pairs = zip(source.encode(), edited.encode(), strict=False)
    place = next(at for at, (old, new) in enumerate(pairs) if old != new)
    around = {d.key for d in symbols(path, source) if d.span[0] <= place < d.span[1]}
    before, after = prints(path, source), prints(path, edited)
    assert around
    assert {key for key in before if before[key].code != after[key].code} == around


@pytest.mark.parametrize("path", SAMPLES)
def test_half_typed_code(path):
    source = sample(path)[0]
    for end in range(0, len(source), 3):
        for d in symbols(path, source[:end]):
            assert d.first_line <= d.line <= d.last_line
            assert d.span[0] <= (d.body_start or d.span[0]) <= d.span[1] <= end
            assert "hid" not in d.key + d.signature


@pytest.mark.parametrize(
    ("path", "source", "comment"),
    [
        ("a.hs", "f = do\n  a\n  b%s\n", " -- c\n\n-- d"),
        ("a.scala", "def f =\n  a\n  b%s\n", " // c"),
    ],
)
def test_a_comment_after_an_indented_body_does_not_count(path, source, comment):
    assert prints(path, source % comment) == prints(path, source % "")
    assert [d.last_line for d in symbols(path, source % comment)] == [3]


def test_an_include_guard_is_no_symbol():
    assert symbols("a.h", "#define GUARD \n#include <a.h>\n") == []


def test_a_leading_macro_is_part_of_the_definition():
    source = "APP_API int size(void) { return 1; }\n"
    assert [source[slice(*d.span)] for d in symbols("a.c", source)] == [source.strip()]


def test_a_name_is_found_after_wide_characters():
    (found,) = symbols("a.c", "/* é */ int size;\n")
    assert (found.line, found.col) == (1, 12)


@pytest.mark.parametrize(
    ("source", "doc"),
    [
        ("#!/bin/sh\n# Builds it. Twice.\n\nf() { :; }\n", "Builds it."),
        ("# About f.\nf() { :; }\n", ""),
        ("# a.sh\n# Copyright the authors\n\nf() { :; }\n", ""),
    ],
)
def test_a_file_has_its_own_doc(source, doc):
    assert read(language_for("a.sh"), "a.sh", source)[1].definitions[0].doc == doc

"""The eleven palettes, and the styles that are made from one."""

from msgspec import Struct
from rich.theme import Theme as Styles
from textual.color import Color
from textual.theme import Theme


class Palette(Struct, frozen=True):
    """Every ink reads on every ground at WCAG AA. `font` is the wordmark's pyfiglet face."""

    about: str
    font: str
    page: str
    text: str
    muted: str
    primary: str
    accent: str
    good: str
    warn: str
    bad: str

    @property
    def dark(self) -> bool:
        return Color.parse(self.page).brightness < 0.5

    def tint(self, ink: str, amount: float) -> str:
        return Color.parse(self.page).blend(Color.parse(ink), amount).hex

    @property
    def surface(self) -> str:
        return self.tint(self.text, 0.04)

    @property
    def chosen(self) -> str:
        return self.tint(self.primary, 0.15 if self.dark else 0.11)

    def theme(self, name: str) -> Theme:
        variables = {
            "muted": self.muted,
            "chosen": self.chosen,
            "line": self.tint(self.text, 0.22),
            "scrollbar": self.tint(self.text, 0.22),
            "scrollbar-hover": self.muted,
            "scrollbar-active": self.primary,
            "input-cursor-background": self.text,
            "input-cursor-foreground": self.page,
            "input-selection-background": self.accent,
            "input-selection-foreground": self.page,
        }
        return Theme(
            name,
            self.primary,
            self.accent,
            self.warn,
            self.bad,
            self.good,
            self.accent,
            self.text,
            self.page,
            self.surface,
            self.chosen,
            dark=self.dark,
            variables=variables,
        )

    def styles(self) -> Styles:
        """The names that every `Text` in the cockpit is styled by. None relies on colour alone."""
        return Styles(
            {
                "muted": self.muted,
                "primary": self.primary,
                "accent": self.accent,
                "good": self.good,
                "warn": self.warn,
                "bad": self.bad,
                "heading": f"bold {self.primary}",
                "key": f"bold {self.accent}",
                "quote": f"italic {self.muted}",
                "rule": self.tint(self.text, 0.22),
                "chosen": f"on {self.chosen}",
                "badge": f"bold {self.page} on {self.accent}",
                "added": f"underline {self.good} on {self.tint(self.good, 0.1)}",
                "removed": f"strike {self.bad} on {self.tint(self.bad, 0.1)}",
                "finding": f"underline bold {self.bad}",
                "nit": f"underline {self.warn}",
            }
        )


# fmt: off
PALETTES = {
    "editorial": Palette("Ink, manuscript red and brass", "ansi_shadow",
        "#191614", "#e9e0d0", "#a89e8f", "#ee8572", "#dcb35f", "#9cc58a", "#e5b85c", "#ff8a80"),
    "highcontrast": Palette("Okabe-Ito colours, safe for colour blindness", "ansi_regular",
        "#000000", "#ffffff", "#c8c8c8", "#56b4e9", "#f0e442", "#56b4e9", "#f0e442", "#e69f00"),
    "flame": Palette("Embers and fire", "slant",
        "#170f0d", "#f5e4d7", "#b59c8d", "#ff8a3d", "#ffd166", "#a5d17f", "#ffd166", "#ff7d78"),
    "emerald": Palette("Deep forest green", "big",
        "#0f1714", "#dfece5", "#93ab9f", "#4fd6a0", "#a7e0c4", "#6fdc8c", "#e8c46a", "#ff8f87"),
    "violet": Palette("Purple dusk", "roman",
        "#17131f", "#e8e2f4", "#a79dbd", "#b99cff", "#8fc7ff", "#8fd6a6", "#ecc777", "#ff8fa0"),
    "orchid": Palette("Bright pink on plum", "ogre",
        "#1e141c", "#f4e3ee", "#b79cae", "#ff8ac6", "#e3b5ff", "#97d7ac", "#f2c879", "#ff9585"),
    "nocturne": Palette("Indigo night and gold stars", "nancyj",
        "#11152b", "#e2e6fa", "#9ca5cf", "#93abff", "#f5d26b", "#8ad9b0", "#f5d26b", "#ff939b"),
    "newsprint": Palette("Light: black ink on white paper", "georgia11",
        "#fafaf7", "#1b1b1b", "#585858", "#000000", "#333333", "#1c642f", "#7a5000", "#a81d1d"),
    "amber": Palette("An old amber screen", "banner3",
        "#120d02", "#ffc555", "#c2933a", "#ffb000", "#ffe2a0", "#c8d96a", "#ffe2a0", "#ff8a5c"),
    "rosewater": Palette("Light: rose pastels", "rounded",
        "#fdf4f3", "#3b2a30", "#6e565f", "#a12a58", "#6a4396", "#22663f", "#7d5000", "#ab2222"),
    "mars": Palette("Rust and pale sky", "doom",
        "#1b1311", "#eedfd6", "#b29d92", "#e88b62", "#9cc4dc", "#a3c98f", "#e6bb6a", "#ff8b8b"),
}
# fmt: on

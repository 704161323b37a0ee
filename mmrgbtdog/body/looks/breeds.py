"""The breeds behind the shape space: how common, how tall, how furry, which coats, which build.

The values are estimates made by eye, not measurements. `traits` names fields of `authoring.anatomy.Anatomy`.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Breed:
    frequency: float
    withers_m: float
    fur_m: float  # on a dog of the template's size
    fur_curl: float
    coats: tuple[str, ...]  # names in `coats.COATS`; a repeated name is more likely
    traits: dict[str, float]


_SHORTHANDS = {
    "pricked": "ear=.9 ear_width=1.15",
    "bat": "ear=1 ear_width=1.3 ear_round=.5 ear_spread=.3",
    "tipped": "ear=.95 ear_width=1.15 ear_fold=1.7 ear_crease=.4 ear_spread=.15",
    "button": "ear=1.05 ear_width=1.2 ear_fold=2.45 ear_crease=.13 ear_turn=.1 ear_spread=.1",
    "rose": "ear=.85 ear_width=1.15 ear_fold=1.9 ear_crease=.15 ear_turn=.55 ear_spread=.15",
    "dropped": "ear=1.35 ear_width=1.4 ear_round=.3 ear_fold=2.68 ear_turn=.38",
    "hanging": "ear=1.6 ear_width=1.5 ear_round=.9 ear_fold=2.74 ear_turn=.48",
    "stocky": "bone=1.22 width=1.2 depth=1.05 belly=.4 neck=.88 neck_girth=1.25 head=1.13 skull=1.08",
    "small": "bone=1.2 width=1.2 depth=1.08 belly=.4 neck=.82 neck_girth=1.25 head=1.38 skull=1.15 "
    "dome=.6 eyes=1.2 muzzle=.68",
    "flat": "muzzle=.38 muzzle_girth=1.5 skull=1.3 flews=.8 dome=.5 eyes=1.2",
    "long": "coat=.7 ruff=.7 feathering=.9 plume=.9 head_fur=.15 leg_fur=.15",
    "shaggy": "coat=.8 ruff=.3 feathering=.7 leg_fur=1 head_fur=1 beard=.9 plume=.6",
}


def _breed(frequency: float, withers_m: float, fur_m: float, curl: float, coats: str, build: str) -> Breed:
    words = " ".join(_SHORTHANDS.get(word, word) for word in build.split()).split()
    traits = {name: float(value) for name, value in (word.split("=") for word in words)}
    return Breed(frequency, withers_m, fur_m, curl, tuple(coats.split()), traits)


# fmt: off
BREEDS = {
    "mongrel": _breed(
        2, 0.5, 0.01, 0, "black fawn red brindle irish piebald black_tan saddle sable merle",
        "tipped bone=1.1 width=1.1 belly=.2 neck=.92 neck_girth=1.15 head=1.12 muzzle=.9"),
    "labrador": _breed(
        3, 0.57, 0.009, 0, "black yellow cream liver",
        "stocky dropped legs=.98 muzzle=.9 muzzle_girth=1.2 flews=.4 tail_girth=1.25"),
    "golden_retriever": _breed(
        2, 0.58, 0.045, 0.2, "golden golden cream black red",
        "stocky dropped long legs=1.02 width=1.1 neck_girth=1.1 muzzle_girth=1.15 muzzle=.9"),
    "german_shepherd": _breed(
        2, 0.62, 0.022, 0, "saddle saddle sable masked black",
        "pricked ear=1.05 bone=1.15 width=1.05 rump=.93 head=1.1 neck=.92 neck_girth=1.15 "
        "muzzle_girth=1.08 coat=.35 ruff=.4 feathering=.3 plume=.6 tail=1.15 belly=.2"),
    "husky": _breed(
        1.5, 0.56, 0.028, 0, "wolf wolf white",
        "stocky pricked ear=.75 width=1.1 muzzle=.85 coat=.5 ruff=.6 head_fur=.3 plume=.9 curl=1.6"),
    "spitz": _breed(
        1.2, 0.48, 0.02, 0, "urajiro urajiro white sable",
        "stocky pricked ear=.7 head=1.22 skull=1.15 muzzle=.75 coat=.4 ruff=.4 plume=.7 curl=4"),
    "samoyed": _breed(
        1, 0.54, 0.06, 0.1, "white white red wolf",
        "stocky pricked long ear=.7 ear_round=.3 head=1.18 muzzle=.72 coat=1.2 ruff=1.3 head_fur=.5 "
        "leg_fur=.4 plume=1.3 curl=3.4"),
    "pomeranian": _breed(
        0.8, 0.22, 0.08, 0.1, "red golden cream black sable",
        "small pricked long ear=.62 legs=.8 muzzle=.55 coat=1.5 ruff=1.5 head_fur=.5 plume=1.4 curl=3.4"),
    "collie": _breed(
        1.8, 0.53, 0.05, 0.05, "irish irish tricolour merle red_irish",
        "tipped long legs=1 bone=1.05 head=1.1 neck=.9 neck_girth=1.1 muzzle=.95 ruff=1"),
    "greyhound": _breed(
        1.2, 0.68, 0.003, 0, "brindle fawn blue black piebald",
        "rose legs=1.25 bone=.85 width=.88 depth=1.08 belly=-1 neck=1.2 neck_girth=.88 skull=.86 "
        "muzzle=1.12 muzzle_girth=.85 dome=-.4 tail=1.2 tail_girth=.55"),
    "saluki": _breed(
        0.6, 0.68, 0.035, 0.2, "cream golden sable piebald black_tan",
        "hanging legs=1.25 bone=.92 width=.9 depth=1.08 belly=-.7 neck=1.15 skull=.88 muzzle=1.2 "
        "muzzle_girth=.85 feathering=.6 leg_fur=.3 tail=1.2 tail_girth=.7 plume=.5"),
    "doberman": _breed(
        1.2, 0.68, 0.003, 0, "black_tan black_tan liver_tan red",
        "pricked ear=1.05 ear_width=.95 legs=1.15 depth=1.1 width=1.05 belly=-.3 neck=1.08 head=1.06 "
        "muzzle=1.08 tail=.22"),
    "pointer": _breed(
        2, 0.63, 0.004, 0, "ticked liver blue red piebald",
        "dropped ear=1.55 ear_round=.7 legs=1.1 bone=1.03 depth=1.05 head=1.05 neck_girth=1.05 "
        "muzzle_girth=1.12 flews=.6 tail=.75 tail_girth=.75"),
    "foxhound": _breed(
        2, 0.6, 0.005, 0, "hound hound black_tan red ticked dalmatian",
        "hanging legs=1.05 bone=1.12 width=1.08 head=1.08 neck_girth=1.1 muzzle_girth=1.15 flews=.7 "
        "tail_girth=.85 curl=.7"),
    "beagle": _breed(
        2, 0.37, 0.005, 0, "hound hound hound red_piebald",
        "stocky hanging legs=.9 head=1.28 dome=.4 muzzle=.8 muzzle_girth=1.12 flews=.5 eyes=1.1 tail=.85 "
        "curl=.6"),
    "basset": _breed(
        0.7, 0.34, 0.005, 0, "hound red_piebald",
        "stocky hanging ear=2.3 legs=.38 bone=1.4 depth=1 width=1.1 belly=.7 head=1.05 flews=1.2 "
        "muzzle_girth=1.15 dome=.4 curl=.6"),
    "dachshund": _breed(
        1.2, 0.23, 0.005, 0, "red black_tan liver_tan",
        "hanging ear=1.55 legs=.33 bone=1.05 width=1.02 depth=.92 belly=.2 neck=.85 head=1.03 "
        "muzzle_girth=.9 eyes=1.15 tail=.85 tail_girth=.8"),
    "corgi": _breed(
        1, 0.28, 0.022, 0, "red_irish red_irish tricolour",
        "stocky bat ear_spread=.15 legs=.38 width=1.15 depth=.98 muzzle=.8 coat=.45 ruff=.5 feathering=.3 "
        "tail=.3 plume=.6"),
    "bulldog": _breed(
        1, 0.36, 0.004, 0, "red_piebald brindle white red_irish",
        "stocky flat rose ear=.7 legs=.62 bone=1.55 width=1.65 depth=1.15 neck=.65 neck_girth=1.7 "
        "head=1.35 flews=1.3 eyes=1 rump=1.04 tail=.2"),
    "french_bulldog": _breed(
        1, 0.3, 0.003, 0, "brindle masked cream piebald irish",
        "small flat bat ear=.85 ear_spread=.1 legs=.78 bone=1.3 width=1.42 neck=.7 neck_girth=1.55 "
        "tail=.16"),
    "pug": _breed(
        0.9, 0.29, 0.005, 0, "masked masked black",
        "small flat button ear=.9 legs=.85 width=1.48 depth=1.15 belly=.7 neck=.65 neck_girth=1.65 "
        "muzzle=.3 eyes=1.4 tail=.62 curl=4.4"),
    "boxer": _breed(
        1.2, 0.6, 0.003, 0, "masked brindle red_irish",
        "button ear=1.25 ear_turn=.4 legs=1.12 bone=1.15 width=1.18 depth=1.15 belly=-.4 neck_girth=1.18 "
        "head=1.13 skull=1.1 muzzle=.55 muzzle_girth=1.42 flews=1 dome=.5 tail=.25"),
    "pit_bull": _breed(
        2.2, 0.48, 0.003, 0, "blue brindle red_irish irish piebald white fawn",
        "stocky rose legs=.98 width=1.32 belly=.1 neck_girth=1.38 head=1.18 skull=1.2 muzzle=.75 "
        "muzzle_girth=1.3 flews=.3 eyes=.95 tail=.85 tail_girth=.75"),
    "rottweiler": _breed(
        1.3, 0.64, 0.007, 0, "black_tan",
        "stocky dropped ear=1.25 bone=1.35 width=1.33 depth=1.14 neck_girth=1.42 head=1.17 skull=1.17 "
        "muzzle=.72 muzzle_girth=1.33 flews=.6 tail=.4"),
    "mastiff": _breed(
        1.2, 0.76, 0.004, 0, "masked masked brindle black blue",
        "stocky dropped legs=1.1 neck=1 muzzle=.82 muzzle_girth=1.4 flews=1.3 belly=0 eyes=.9"),
    "mountain_dog": _breed(
        1.8, 0.68, 0.055, 0.25, "white white tricolour black red_piebald masked",
        "stocky dropped long legs=1.08 ear=1.3 bone=1.35 muzzle=.82 muzzle_girth=1.25 flews=.5 "
        "head_fur=.3 leg_fur=.3 eyes=.92"),
    "spaniel": _breed(
        2, 0.42, 0.04, 0.5, "golden black red_piebald piebald ticked",
        "hanging long ear=1.8 ear_width=1.6 legs=.85 bone=1.15 width=1.1 neck=.9 head=1.2 dome=.6 "
        "muzzle=.8 muzzle_girth=1.1 flews=.5 coat=.3 ruff=.3 leg_fur=.5 tail=.5 plume=.5"),
    "setter": _breed(
        1, 0.66, 0.04, 0.2, "red ticked black_tan",
        "hanging long legs=1.1 head=1.05 muzzle=1.05 flews=.6 coat=.2 ruff=.2 plume=.6 tail_girth=.8"),
    "poodle": _breed(
        1.3, 0.45, 0.03, 1, "white black cream golden blue",
        "hanging shaggy legs=1.15 head=1.12 neck=1.05 feathering=0 beard=.3 dome=.8 tail=.6"),
    "jack_russell": _breed(
        1.5, 0.3, 0.006, 0, "red_piebald red_piebald hound white",
        "small button legs=1 bone=1.08 width=1.12 belly=.1 neck=.9 head=1.28 skull=1.05 dome=.2 muzzle=.8 "
        "tail=.55"),
    "chihuahua": _breed(
        2, 0.2, 0.005, 0, "fawn cream black_tan red_piebald liver_tan red",
        "small bat ear=.9 ear_round=.1 ear_spread=.42 bone=.92 paws=.9 width=1.12 belly=0 neck_girth=1.15 "
        "dome=1 muzzle=.55 muzzle_girth=.88 eyes=1.4 tail_girth=.8 curl=1.5"),
    "papillon": _breed(
        0.7, 0.24, 0.055, 0.05, "piebald red_piebald",
        "small bat long ear=1 ear_width=1.6 ear_spread=.5 legs=.9 bone=.95 muzzle=.6 muzzle_girth=.85 "
        "coat=.4 curl=2.8"),
    "schnauzer": _breed(
        1.8, 0.42, 0.022, 0.6, "grizzle saddle black golden",
        "button legs=1.05 bone=1.1 width=1.1 depth=1.08 head=1.2 neck_girth=1.1 coat=.2 leg_fur=.9 "
        "head_fur=.25 beard=1.3 tail=.42 tail_girth=1.2"),
    "westie": _breed(
        2, 0.27, 0.05, 0.3, "white grizzle golden black saddle",
        "small pricked shaggy ear=.72 legs=.6 head=1.3 muzzle=.72 coat=.5 tail=.45"),
    "shih_tzu": _breed(
        1.8, 0.25, 0.07, 0.35, "white white red_piebald piebald cream",
        "small hanging shaggy ear=1.5 legs=.62 neck=.72 muzzle=.45 muzzle_girth=1.15 eyes=1.3 tail=.8 "
        "plume=1.1 curl=3.2"),
    "sheepdog": _breed(
        1, 0.58, 0.075, 0.45, "grizzle irish cream black",
        "stocky dropped shaggy coat=1.1 leg_fur=1.2 muzzle=.85 tail=.7"),
}
# fmt: on

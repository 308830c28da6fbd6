"""What spray and bubbles cost, for a fleet and by their distance."""

from benchmarks.timing import as_in_playback, as_shipped, frame_time, row, seconds, table
from support import boats, renders
from support import ripples as r
from support import scenes as s


def fleet(count):
    s.reset()
    s.camera((5, -20, 6), (80, 0, 0), lens=35)
    s.ww.add_ocean()
    sea = as_shipped(s.scene().objects["Ocean"])
    for number in range(count):
        path = boats.line((0, 12 * number), (200, 12 * number))
        s.select(boats.afloat(location=(0, 12 * number, 0.1)))
        s.ww.follow_path(path=path.name, speed=6)
    return sea


def rendered(water):
    """The points that a render is given, and the milliseconds that its geometry takes."""
    s.update()
    took = 1000 * seconds(lambda: renders.probe(reads=False))
    return f"{len(renders.probe()[water.name].dots.get('radius', ())):,}", took


def run():
    table(
        "Boats at 6 m/s", "Live frame (ms)", "Drops and bubbles", "In a render", "Its geometry (ms)"
    )
    for count in (1, 10):
        sea = fleet(count)
        with as_in_playback():
            took = frame_time(warm=36, counted=24)
        s.play(61, first=61)
        row(count, took, f"{r.pieces(sea)['drops'].sum():,.0f}", *rendered(sea))

    table("A crate that falls 3 m, seen from", "Points", "Its geometry (ms)")
    s.reset()
    water, camera = s.water(detail=8), s.camera()
    s.floating(s.box((1, 1, 1), (0, 0, 3.5)), density=700)
    s.play(30)
    for distance in (5, 50, 500):
        camera.location = (0, -distance, 1)
        row(f"{distance} m", *rendered(water))

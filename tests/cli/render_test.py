"""Runs `verso render` and `verso devices` as a user would. The first argument is the program."""

import array
import ast
import base64
import json
import os
import resource
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

VERSO = sys.argv.pop(1)
NO_DRIVERS = {"VK_ICD_FILENAMES": "/none", "__EGL_VENDOR_LIBRARY_FILENAMES": "/none"}
FLAT = ["--tonemap", "none", "--eye", "0,0,5", "--target", "0,0,0", "--ortho", "2"]
# In CI a missing tool is a failure.
needs_ffmpeg = unittest.skipUnless(shutil.which("ffmpeg") or os.environ.get("CI"), "install ffmpeg")


def red_square():
    """An unlit square from -1 to 1. Its animation moves it by +1 along Z in one second."""
    numbers = struct.pack("20f", -1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1)
    floats = {"bufferView": 0, "componentType": 5126}
    return {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 1]}],
        "nodes": [{"camera": 0, "translation": [0, 0, 7]}, {"mesh": 0}],
        "cameras": [{"name": "Front", "type": "perspective", "perspective": {"yfov": 0.1, "znear": 1}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5, "material": 0}]}],
        "materials": [
            {"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}, "extensions": {"KHR_materials_unlit": {}}}
        ],
        "animations": [
            {
                "name": "Approach",
                "samplers": [{"input": 1, "output": 2}],
                "channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}],
            }
        ],
        "accessors": [
            floats | {"type": "VEC3", "count": 4},
            floats | {"type": "SCALAR", "count": 2, "byteOffset": 48},
            floats | {"type": "VEC3", "count": 2, "byteOffset": 56},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 80}],
        "buffers": [{"byteLength": 80, "uri": "data:;base64," + base64.b64encode(numbers).decode()}],
    }


class Render(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.save("in/square.gltf", red_square())

    def save(self, name, model):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(json.dumps(model))

    def verso(self, *words, status=0, **options):
        options = {"stdout": subprocess.PIPE, "env": os.environ | NO_DRIVERS} | options
        done = subprocess.run([VERSO, *words], cwd=self.folder, stderr=subprocess.PIPE, timeout=120, **options)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def render(self, *words, model="in/square.gltf", **options):
        return self.verso("render", "--size", "8x6", *words, "--", model, **options)

    def written(self, folder="."):
        return sorted(path.name for path in (self.folder / folder).iterdir() if path.is_file())

    def bytes_of(self, name):
        return (self.folder / name).read_bytes()

    def npy(self, name):
        """The shape, the type and the values."""
        header, values = self.bytes_of(name)[10:].split(b"\n", 1)
        fields = ast.literal_eval(header.decode())
        return fields["shape"], fields["descr"], array.array("f" if "f" in fields["descr"] else "I", values)

    def test_with_no_driver_the_sample_is_drawn_in_software(self):
        self.assertEqual(self.render("-o", "auto.png", model="sample").stderr, b"")
        self.render("-o", "soft.png", "--backend", "soft", "--threads", "3", model="sample")
        self.assertEqual(self.bytes_of("auto.png"), self.bytes_of("soft.png"))
        adapters = json.loads(self.verso("devices", "--json").stdout)["adapters"]
        self.assertEqual([adapter["backend"] for adapter in adapters if adapter["chosen"]], ["soft"])

    def test_a_failure_says_why_and_leaves_no_file(self):
        self.assertIn(b"vulkan", self.render("-o", "a.png", "--backend", "vulkan", status=1).stderr.lower())
        self.save("in/bad.gltf", red_square() | {"scenes": [{"nodes": [3]}]})
        refusal = self.render("-o", "a.png", model="in/bad.gltf", status=1).stderr
        self.assertIn(b'bad.gltf": scenes[0].nodes[0] is 3', refusal)
        self.assertIn(b"Approach", self.render("-o", "a.y4m", "--animation", "Run", status=1).stderr)
        self.assertIn(b"limit", self.render("-o", "a.png", "--size", "99999x9", status=1).stderr)
        self.assertIn(b"no.hdr", self.render("-o", "a.png", "--env", "no.hdr", status=1).stderr)
        self.assertIn(b"no folder no;", self.render("-o", "a.png", "--depth", "no/d.npy", status=1).stderr)
        self.assertIn(b"in/*.glb", self.render("-o", "a.png", model="in", status=1).stderr)
        self.assertEqual(self.written(), [])

    def test_azimuth_and_elevation_keep_the_fit(self):
        (self.folder / "in/box.obj").write_text("v 0 0 0\nv 0 0 8\nv 0 6 8\nv 0 6 0\nf 1 2 3 4")
        for words, normal in ("--azimuth -90 --elevation 0", -1), ("--elevation 90 --azimuth 90 --up x", 0):
            self.render("--normals", "n.npy", "--ortho", "auto", *words.split(), model="in/box.obj")
            normals = self.npy("n.npy")[2]
            self.assertEqual([round(value) for value in normals[3 * 27 : 3 * 28]], [normal, 1 + normal, 0])
            self.assertEqual(round(sum(normals)), (1 + 2 * normal) * 8 * 6)

    def test_each_model_gets_a_video_of_its_whole_animation(self):
        self.save("in/..gltf", red_square())
        words = ["render", "in/square.gltf", "in/..gltf", "--size", "8x6", "--animation", "0", "--fps", "7", "-o"]
        self.verso(*words, "{name}/{name}.y4m")
        for name in "square", "_.":
            self.assertEqual(self.bytes_of(f"{name}/{name}.y4m").count(b"FRAME"), 7)
        self.assertIn(b"{name}", self.verso(*words, "a.y4m", status=2).stderr)

    def test_a_path_that_cameras_cannot_list_costs_only_its_model(self):
        long_name = "x" * 250
        self.save(f"in/{long_name}.gltf", red_square())
        words = ["render", f"in/{long_name}.gltf", "in/square.gltf", "--size", "8x6", "-o", "{name}-front.png"]
        self.verso(*words, "--cameras-out", "{name}.json", status=1)
        self.assertIn(b'"square-front.png"', self.bytes_of("square.json"))

    def test_a_rerun_that_ends_early_leaves_no_cameras_of_other_pictures(self):
        words = ["--views", "3", "-o", "%d.png", "--cameras-out", "cameras.json"]
        self.render(*words)
        self.render(*words, "--animation", "Absent", status=1)
        self.assertIn("cameras.json", self.written())
        (self.folder / "2.png").unlink()
        (self.folder / "2.png").mkdir()
        self.render(*words, "--fov", "60", status=1)
        self.assertEqual(self.written(), ["0.png", "1.png"])

    def test_bad_usage_exits_with_2(self):
        for words in (
            "",
            "-o a.avi",
            "-o a/ --views 3 --frames 3",
            "-o a.png --azimuth 0 --eye 1,2,3",
            "-o a.y4m --cameras-out a.json",
            "-o a.png --cameras-out a.json --ortho auto",
            "-o a.png --size 0x4",
            "-o a.png --eye 1,2",
            "-o a.png --eye 1,2,nan",
            "-o a.png --fov 180",
            "-o a.png --fov 30 --ortho 2",
            "-o a.png --background red",
            "-o a.png --frames 2",
            "-o a%d.png --frames 2 --frame-range 1:3",
            "-o a.png in/square.gltf",
            "--depth a.npy --ids a.npy",
        ):
            with self.subTest(words):
                self.render(*words.split(), status=2)
        self.verso(status=2)
        self.assertEqual(self.written(), [])

    def test_bad_usage_shows_what_is_right(self):
        self.assertIn(b"From 1 to 1024", self.render("-o", "a.png", "--threads", "5000", status=2).stderr)
        self.assertRegex(self.verso("rendr", status=2).stderr, rb'(?s)"rendr" is not a subcommand.*\n  render ')

    def test_a_path_stays_text_in_a_message(self):
        message = self.render("-o", "\x1b[2J\nverso: forged/a.png", status=1).stderr
        self.assertRegex(message, rb"\Averso: -o \\x1b\[2J\\x0averso[ -~]*\n\Z")

    def test_a_folder_does_not_hide_the_sample(self):
        (self.folder / "sample").mkdir()
        self.render("-o", "sample", model="sample")
        self.assertEqual(self.written("sample"), ["sample.png"])

    def test_the_extension_picks_the_format(self):
        for name, signature in {"a.PNG": b"\x89PNG", "a.jpg": b"\xff\xd8", "a.exr": b"v/1\x01"}.items():
            self.render("-o", name)
            self.assertTrue(self.bytes_of(name).startswith(signature), name)

    def test_depth_ids_and_normals_are_arrays(self):
        self.render("--depth", "d.npy", "--ids", "i.npy", "--normals", "n.npy", "--time", "0.25", *FLAT)
        self.assertEqual(self.npy("i.npy"), ((6, 8), "<u4", array.array("I", [0, 2, 2, 2, 2, 2, 2, 0] * 6)))
        self.assertAlmostEqual(self.npy("d.npy")[2][1], 4.75, 5)
        shape, _, normals = self.npy("n.npy")
        self.assertEqual((shape, [round(value, 5) for value in normals[:6]]), ((6, 8, 3), [0, 0, 0, 0, 0, 1]))

    def test_albedo_and_the_other_labels_go_to_files_and_folders(self):
        self.render("--albedo", "a.npy", "--uvs", "u.npy", "--triangle-ids", "t.npy", "--instance-ids", "i.npy", *FLAT)
        self.assertEqual(self.bytes_of("a.npy")[-8:], bytes([255, 0, 0, 255, 0, 0, 0, 0]))
        self.assertEqual(self.npy("u.npy")[:2], ((6, 8, 2), "<f4"))
        self.assertEqual([self.npy("t.npy")[2][pixel] for pixel in (0, 6, 41)], [0, 2, 1])
        self.assertEqual(set(self.npy("i.npy")[2]), {0, 1})
        self.render("--albedo", "set/", "--triangle-ids", "set/")
        self.assertEqual(self.written("set"), ["square.albedo.png", "square.triangle_ids.npy"])

    def test_lights_add_up_and_the_environment_is_turned_and_switched_off(self):
        def picture(*words):
            self.render("-o", "a.y4m", "--size", "32x32", *words, model="sample")
            return self.bytes_of("a.y4m")[-32 * 48 : -32 * 16]  # Its luma.

        dark, spot = ["--env-intensity", "0"], ["--light", "spot:from=3,4,5:to=0,1,0:cone=20:color=#ff8000"]
        self.assertEqual(set(picture(*dark)), {16})
        both = sum(picture(*dark, *spot, "--light", "directional"))
        self.assertLess(16 * 32 * 32, sum(picture(*dark, *spot)))
        self.assertLess(sum(picture(*dark, "--light", "directional")), both)
        self.assertLess(both, sum(picture(*dark, *spot, "--light", "directional:shadows=off")))
        self.assertNotEqual(picture("--env-rotation", "90"), picture())
        for light in ("sun", "point", "directional:cone=5", "spot:from=0,0,0", "point:from=1,1,1:intensity=-1"):
            self.assertIn(b"--light cannot be", self.render("-o", "a.png", "--light", light, status=2).stderr)

    def test_a_contact_shadow_darkens_the_page_with_any_camera(self):
        def darkness(*words):
            self.render("-o", "a.y4m", "--size", "32x32", "--background", "ffffff", *words, model="sample")
            return -sum(self.bytes_of("a.y4m")[-32 * 48 : -32 * 16])

        self.assertGreater(darkness("--eye", "0,5,9", "--shadow"), darkness("--eye", "0,5,9") + 100)
        self.assertEqual(darkness("--eye", "0,-5,9", "--shadow"), darkness("--eye", "0,-5,9"))

    def test_a_contact_shadow_lies_on_white_where_there_is_no_alpha(self):
        for ending in (".jpg", ".y4m"):
            self.render("-o", "a" + ending, "--shadow", model="sample")
            self.render("-o", "b" + ending, "--shadow", "--background", "ffffff", model="sample")
            self.assertEqual(self.bytes_of("a" + ending), self.bytes_of("b" + ending))

    def test_a_variant_is_chosen_and_a_pointer_animates_its_color(self):
        model = red_square()
        model["materials"].append(model["materials"][0])
        model["extensions"] = {"KHR_materials_variants": {"variants": [{"name": "Fading"}]}}
        mappings = {"mappings": [{"material": 1, "variants": [0]}]}
        model["meshes"][0]["primitives"][0]["extensions"] = {"KHR_materials_variants": mappings}
        pointer = {"KHR_animation_pointer": {"pointer": "/materials/1/pbrMetallicRoughness/baseColorFactor"}}
        model["animations"][0]["channels"][0]["target"] = {"path": "pointer", "extensions": pointer}
        model["accessors"][2] |= {"type": "VEC4", "byteOffset": 48}  # From 0, 1, 0, 0 to 0, 0, 0, 1.
        self.save("in/square.gltf", model)
        for words, color in {(): [255, 0, 0], ("--variant", "Fading"): [0, 188, 0]}.items():
            self.render("--albedo", "a.npy", "--time", "0.5", *words, *FLAT)
            self.assertEqual(list(self.bytes_of("a.npy")[-8:-5]), color)
        self.assertIn(b'"Fading"', self.render("-o", "a.png", "--variant", "Blue", status=1).stderr)

    def test_an_animation_plays_at_the_frame_rate_before_the_models_camera(self):
        self.render("--depth", "d%02d.npy", "--camera", "Front", "--animation", "0", "--frames", "6", "--fps", "4")
        depths = [round(self.npy(name)[2][0], 4) for name in self.written()]
        self.assertEqual(depths, [7, 6.75, 6.5, 6.25, 6, 6.75])

    def test_slices_join_up_to_the_whole(self):
        turn = ["--size", "32x32", "--frames", "5", "--exposure", "auto"]
        self.render(*turn, "-o", "whole/", model="sample")
        for frames in ("3:5", "0:3"):
            self.render(*turn, "-o", "slices/", "--frame-range", frames, model="sample")
        names = [f"sample_{frame:04}.png" for frame in range(5)]
        whole = [self.bytes_of(f"whole/{name}") for name in names]
        self.assertEqual(whole, [self.bytes_of(f"slices/{name}") for name in names])
        self.assertEqual(len(set(whole)), 5)

    def test_a_y4m_file_is_limited_range_bt601(self):
        self.render("-o", "a.y4m", "--size", "2x2", "--frames", "2", "--animation", "0", "--fps", "12.5", *FLAT)
        header, frames = self.bytes_of("a.y4m").split(b"\n", 1)
        self.assertTrue(header.startswith(b"YUV4MPEG2 W2 H2 F25:2 "), header)
        self.assertEqual(frames, (b"FRAME\n" + bytes([81, 81, 81, 81, 90, 240])) * 2)

    def run_tool(self, *words, **options):
        return subprocess.run(words, cwd=self.folder, check=True, stdout=subprocess.PIPE, **options).stdout

    def played(self, name):
        """What ffprobe says of a video, and the color of its last pixel."""
        probe = self.run_tool("ffprobe", "-v", "error", "-count_frames", "-show_streams", "-of", "json", f"file:{name}")
        exact = ["-sws_flags", "accurate_rnd+full_chroma_int", "-f", "rawvideo", "-pix_fmt", "rgb24"]
        pixels = self.run_tool("ffmpeg", "-v", "error", "-i", f"file:{name}", *exact, "-")
        return json.loads(probe)["streams"][0], pixels[-3:]

    def film(self, path, size="64x48", **options):
        """Five frames, whose corners are all 200, 40, 90."""
        words = ["--size", size, "--frames", "5", "--fps", "25", "--background", "c8285a", "--ortho", "20"]
        return self.render(f"--output={path}", *words, **options)

    @needs_ffmpeg
    def test_every_video_plays_in_its_colors(self):
        self.run_tool("ffmpeg", "-v", "error", "-i", "-", "piped.mp4", input=self.film("-").stdout)
        names = ["a.y4m", "-a.mp4", "concat:a b;$(c)%d.MP4", "a.webm", "a.gif"]
        for name in names:
            self.film(name)
        for name in ["piped.mp4", *names]:
            with self.subTest(name):
                stream, color = self.played(name)
                self.assertEqual((stream["nb_read_frames"], stream["r_frame_rate"]), ("5", "25/1"))
                self.assertLessEqual(max(abs(a - b) for a, b in zip(color, (200, 40, 90), strict=True)), 3, list(color))
                if not name.endswith(("y4m", "gif")):
                    self.assertEqual((stream["color_space"], stream["color_range"]), ("bt709", "tv"))
        self.assertEqual(self.written(), sorted(["piped.mp4", *names]))

    @needs_ffmpeg
    def test_video_may_have_odd_sides(self):
        for name, size in {"a.mp4": (34, 26), "a.webm": (33, 25), "a.gif": (33, 25)}.items():
            self.film(name, "33x25")
            stream, color = self.played(name)
            self.assertEqual((stream["width"], stream["height"]), size)
            self.assertLessEqual(max(abs(a - b) for a, b in zip(color, (200, 40, 90), strict=True)), 3, list(color))

    def test_a_missing_or_failing_ffmpeg_is_reported_and_leaves_the_old_file(self):
        (self.folder / "a.mp4").write_text("old")
        alone = os.environ | NO_DRIVERS | {"PATH": str(self.folder / "in")}
        self.assertIn(b"needs ffmpeg, which is not on the PATH", self.film("a.mp4", env=alone, status=1).stderr)
        stand_in = self.folder / "in/ffmpeg"
        writes_half = 'for last; do :; done; echo half > "${last#file:}"; /bin/cat > /dev/null; exit 3'
        for script, size in (writes_half, "8x8"), ("exit 3", "512x512"), ("/bin/cat > /dev/null", "8x8"):
            stand_in.write_text(f"#!/bin/sh\n{script}\n")
            stand_in.chmod(0o755)
            self.assertIn(b"ffmpeg did not finish it", self.film("a.mp4", size, env=alone, status=1).stderr)
        self.assertEqual((self.written(), self.bytes_of("a.mp4")), (["a.mp4"], b"old"))

    def test_a_closed_pipe_is_an_error(self):
        reader, writer = os.pipe()
        os.close(reader)
        with os.fdopen(writer) as closed:
            message = self.render("-o", "-", "--frames", "9", stdout=closed, status=1).stderr
            self.assertRegex(message, rb"\Averso: [^\n]*Broken pipe\n\Z")
            for words in ["devices", "--json"], ["conform", "--list"]:
                self.assertIn(b"Broken pipe", self.verso(*words, stdout=closed, status=1).stderr)

    def test_with_standard_error_closed_no_progress_reaches_the_video(self):
        self.render("-o", "a.y4m", "--frames", "3", preexec_fn=lambda: os.close(2))
        self.render("-o", "b.y4m", "--frames", "3")
        self.assertEqual(self.bytes_of("a.y4m"), self.bytes_of("b.y4m"))

    def test_a_picture_is_drawn_where_no_thread_can_start(self):
        def make_stacks_too_large():
            resource.setrlimit(resource.RLIMIT_STACK, (1 << 36, 1 << 36))
            resource.setrlimit(resource.RLIMIT_AS, (1 << 35, 1 << 35))

        self.render("-o", "alone.png", preexec_fn=make_stacks_too_large)
        self.render("-o", "usual.png")
        self.assertEqual(self.bytes_of("alone.png"), self.bytes_of("usual.png"))

    def test_a_full_disk_leaves_the_old_file(self):
        def shrink_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (70, 70))

        for name, frames in (("a.png", "1"), ("a.y4m", "9")):
            (self.folder / name).write_text("old")
            self.render("-o", name, "--frames", frames, preexec_fn=shrink_disk, status=1)
            self.assertEqual(self.bytes_of(name), b"old")
        self.assertEqual(self.written(), ["a.png", "a.y4m"])

    def test_an_interrupt_leaves_no_video(self):
        command = [VERSO, "render", "in/square.gltf", "-o", "a.y4m", "--size", "64x64", "--frames", "9999"]
        with subprocess.Popen(command, cwd=self.folder, env=os.environ | NO_DRIVERS, stderr=subprocess.PIPE) as process:
            self.assertIn(b"/9999 frames", process.stderr.readline())
            process.terminate()
        self.assertEqual((process.returncode, self.written()), (-signal.SIGTERM, []))

    def test_a_batch_survives_a_bad_file_and_keeps_namesakes_apart(self):
        for name in ("a/scene.gltf", "b/scene.gltf", "in/[100%d,x].gltf"):
            self.save(name, red_square())
        models = ["a/scene.gltf", "gone.glb", "b/scene.gltf", "in/[100%d,x].gltf"]
        self.assertIn(b"1 of 4 models failed", self.verso("render", *models, "-o", "out", status=1).stderr)
        self.assertEqual(self.written("out"), ["[100%d,x].png", "a-scene.png", "b-scene.png"])

    def test_no_output_replaces_another(self):
        self.save("in/square1.gltf", red_square() | {"materials": [{}]})
        self.render("-o", "alone%d.png", "--frames", "11")
        models = ["in/square.gltf", "in/square1.gltf"]
        both = self.verso("render", *models, "-o", "{name}%d.png", "--frames", "11", "--size", "8x6", status=1)
        self.assertIn(b"two outputs go to square10.png", both.stderr)
        self.assertEqual(self.bytes_of("square10.png"), self.bytes_of("alone10.png"))
        self.assertIn(b"two outputs", self.render("-o", "./", "--albedo", "square.png", status=1).stderr)

    def test_no_output_replaces_a_face_of_the_environment_or_a_buffer(self):
        (self.folder / "faces").mkdir()
        self.render("-o", "face.png", "--size", "8x8")
        for name in ("px", "nx", "py", "ny", "pz", "nz"):
            (self.folder / f"faces/{name}.png").write_bytes(self.bytes_of("face.png"))
        self.assertIn(b"would be lost", self.render("--env", "faces", "-o", "faces/px.png", status=1).stderr)

        for flag, name in ("--depth", "data.npy"), ("-o", "data.y4m"):
            (self.folder / "in" / name).write_bytes(bytes(80))
            self.save("in/square.gltf", red_square() | {"buffers": [{"byteLength": 80, "uri": name}]})
            self.assertIn(b"would be lost", self.render(flag, f"in/{name}", status=1).stderr)

    def test_a_picture_never_replaces_a_models_texture(self):
        self.render("-o", "in/square.png")
        texture = self.bytes_of("in/square.png")
        model = red_square() | {"textures": [{"source": 0}], "images": [{"uri": "square.png"}]}
        model["materials"][0]["pbrMetallicRoughness"] = {"baseColorTexture": {"index": 0}}
        self.save("in/square.gltf", model)
        self.assertIn(b"would be lost", self.render("-o", "in", status=1).stderr)
        self.assertEqual(self.bytes_of("in/square.png"), texture)

        self.save("in/user.gltf", model)
        self.save("other/square.gltf", red_square())
        for batch in ["other/square.gltf", "in/user.gltf"], ["in/user.gltf", "other/square.gltf"]:
            refusal = self.verso("render", *batch, "-o", "in", "--size", "8x8", status=1).stderr
            self.assertIn(b"square.png is one of the inputs", refusal)
            self.assertIn(b"1 of 2 models failed", refusal)
            self.assertEqual(self.bytes_of("in/square.png"), texture)

        broken = {"images": [{"uri": "gone.png"}, {"uri": "square.png"}], "extensionsRequired": ["VENDOR_unknown"]}
        self.save("in/user.gltf", model | broken)
        self.verso("render", "other/square.gltf", "in/user.gltf", "-o", "in", "--size", "8x8", status=1)
        self.assertEqual(self.bytes_of("in/square.png"), texture)


if __name__ == "__main__":
    unittest.main()

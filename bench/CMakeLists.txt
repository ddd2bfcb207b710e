add_library(bench_support STATIC landscape.cpp support.cpp)
megatex_configure(bench_support)
target_link_libraries(bench_support PUBLIC megatex::files)

add_executable(megatex-bench-cpu cpu_main.cpp)
megatex_configure(megatex-bench-cpu)
target_link_libraries(megatex-bench-cpu PRIVATE bench_support megatex::photo megatex::film megatex::table
  megatex::host)

add_executable(megatex-bench-gpu gpu_main.cpp plain_texture.cpp rig.cpp shader_bench.cpp upload_bench.cpp
  terrain_bench.cpp wall_bench.cpp)
megatex_configure(megatex-bench-gpu)
target_link_libraries(megatex-bench-gpu PRIVATE bench_support megatex::host)
megatex_add_shader(megatex-bench-gpu quad_vertex shaders/quad.vert)
megatex_add_shader(megatex-bench-gpu plain_fragment shaders/quad.frag -DPLAIN)
megatex_add_shader(megatex-bench-gpu atomic_fragment shaders/quad.frag -DATOMIC)
megatex_add_shader(megatex-bench-gpu mega_fragment shaders/quad.frag)
